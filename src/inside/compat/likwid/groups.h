/* The groups that exist, and what a group of a plan consists of. Text belongs to the library.
 * group_help is for one thread at a time; the others are pure. */
#pragma once

#include "compat/likwid/library.h"

/* With no plan it is no group, and has nothing. */
struct group_in_plan {
    const struct plan *plan;
    uint64_t number;
};

/* Of the runtime's plan. */
struct group_in_plan marker_group(int number);

/* NULL if there is none. */
const struct plan_event *event_of_group(struct group_in_plan group, int index);
const struct plan_metric *metric_of_group(struct group_in_plan group, int index);
const char *group_name(struct group_in_plan group);
const char *group_summary(struct group_in_plan group);
const char *group_help(struct group_in_plan group);

int event_count(struct group_in_plan group);
int metric_count(struct group_in_plan group);

/* `values` are those of the group's events. NAN if it is undefined. */
double metric_value(struct group_in_plan group, int index, const double *values, double seconds);
