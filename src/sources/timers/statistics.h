/* The numbers that the program reported through TAU. */
#pragma once

#include "analysis/analysis.h"

struct statistic_row {
    const char *name, *scope;
    int64_t id, node, context, thread, count;
    double least, most, mean, deviation, squares;
};

typedef LIST(struct statistic_row) statistic_list;

/* By thread. They belong to the analysis. */
statistic_list statistic_rows(const struct analysis *analysis, bool is_for_files);

extern const struct view user_events_view;
