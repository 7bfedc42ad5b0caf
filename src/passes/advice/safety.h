/* Puts the trace and the text of each loop together, to tell whether its trips may run at once. */
#pragma once

#include "passes/advice/facts.h"

/* Fills in the safety of all the result's loops. */
void safety_find(const struct analysis *analysis, struct facts *loops);

/* As the interface has it: "none_observed" and so on. */
const char *dependence_class(const struct facts *loop);
