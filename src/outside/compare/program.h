/* Which program a run is of. Not thread-safe. */
#pragma once

#include "analysis/analysis.h"

/* Of a shell whose work was done where the run could not see it, as in steps of their own. */
#define SCRIPT_NAME "[script]"

/* The name of the executable in which the time went, without its folder; of an interpreter, that of
 * its script or module. NULL if only launchers were seen. It lasts as long as the analysis. */
const char *program_of(const struct analysis *analysis);
