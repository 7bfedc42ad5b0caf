/* The node's collector: a detached process that folds the segments in a node's folder into a node
 * file, removes the folder, and merges the run if nobody else will. A folder that it cannot save is
 * set aside, and each later collector of it tries again. */
#pragma once

#include <stdbool.h>

#include "segment/layout.h"

struct result;

/* Writes what the stand-ins for TALP and TAU did not live to write. */
typedef void report_rescuer(const struct result *result, const char *path,
                            struct client_notice talp, bool owes_profiles);

/* The whole life of the process. COLLECTOR_BOARD_DESCRIPTOR must be the locked board. */
bool collector_run(const char *folder, report_rescuer *rescuer);
