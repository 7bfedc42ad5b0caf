/* Events by region, thread and function. */
#pragma once

#include "analysis/events.h"
#include "analysis/hotspots.h"
#include "analysis/regions.h"
#include "analysis/threads.h"

/* What one event adds up to. */
struct event_sum {
    double count, running;
    enum doubt doubt; /* of any part */
};

/* A row has a sum for each of the result's events. */
struct event_sums {
    struct event_sum *of_regions; /* by region_place */
    struct event_sum *of_threads;
};
const struct event_sums *event_sums_of(const struct analysis *analysis);

const struct event_label *event_labels(const struct analysis *analysis, const char *if_measured);

void add_events_to_regions(const struct analysis *analysis, struct region_rows *rows);
void add_events_to_threads(const struct analysis *analysis, struct thread_rows *rows);
void add_events_to_functions(const struct analysis *analysis, struct hotspot_rows *rows);
