/* Fits a group that was written for LIKWID to what eaves measures on this machine, so that each
 * metric is what its label says. Not thread-safe. */
#pragma once

#include "planner/group.h"

/* It may change the events, the formulas and the labels. The group's formulas must be sound. */
void group_fit(struct group *group);
