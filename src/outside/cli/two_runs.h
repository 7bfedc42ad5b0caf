/* --two-runs: a native run, a counted one, and their join. */
#pragma once

#include "cli/run_options.h"

/* Exits as the program did, once it has been started. The rank to analyse may be NULL. */
int two_runs(const struct arguments *arguments, const char *analysed_rank,
             const struct finisher *finisher);
