/* The main loop of a run, and the set-up outside it. */
#pragma once

#include "passes/advice/facts.h"

/* The outermost loop with most of the time, which repeats its work; or NULL. Marks the loops that
 * are set-up. The loops' safety must be known. */
const struct facts *phases_find(const struct analysis *analysis, struct facts *loops);
