/* Finishing the work of runs whose `eaves run` was killed. */
#pragma once

#include "result/result.h"

/* Publishes each pending run of `output` that has ended, then reads the result. If there is none
 * yet, a run in progress is read up to its last checkpoint. A result that is
 * older than a pending run is marked as superseded. Free the result either way. */
bool recover_and_read(const char *output, struct result *result, struct error *error);
