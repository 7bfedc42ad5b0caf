/* A result as TALP would have reported it. */
#pragma once

#include "formats/talp.h"
#include "result/result.h"

/* TALP describes one job: of several in a script, this is the one with the most thread time.
 * Borrows from the result. */
struct talp_profile export_talp(const struct result *result, unsigned options);

/* Whether such a profile would hold all of the result, and nothing that it does not know. */
bool export_talp_check(const struct result *result, struct error *error);
