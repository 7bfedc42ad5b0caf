/* How each metric is spread over the selected lanes, by function, state or timer. All memory but
 * the list of metrics belongs to the analysis. */
#pragma once

#include "passes/timeline/lanes.h"

/* Its arrays have a figure for each bar, and then the mean of all threads. */
struct series {
    const char *name;
    int64_t id; /* of its function, state or timer */
    double *exclusive;
    double *inclusive; /* NULL where callers are not known */
};

struct spread_metric {
    const char *name, *source;
    bool is_time, is_of_states;
    struct series *series;
    size_t count;
    size_t folded; /* how many lighter ones have no series */
    double *total;
};

struct spread {
    size_t first_lane, bars;
    LIST(struct spread_metric) metrics;
};

/* The caller frees `metrics.items`. */
struct spread spread_of(const struct analysis *analysis, const struct lanes *lanes);
