/* Tries the patch with the user's own compiler, on copies in a temporary folder. Not thread-safe.
 */
#pragma once

#include "analysis/analysis.h"

/* Gives each loop that does not then vectorize a refusal in the result, which an analysis that is
 * opened afterwards heeds. `build` is as for compile_commands_read. It fails, and changes nothing
 * more, if a file has no command, has changed, or does not compile. */
bool trial_run(struct result *result, struct query query, const char *build, struct error *error);
