/* Turns a result into tables and ranked findings. Every report prints these and computes nothing.
 * An analysis borrows its result. Not thread-safe. */
#pragma once

#include <math.h>

#include "analysis/rows.h"
#include "base/files.h"
#include "model/table.h"

struct selection {
    const char *region;      /* NULL: the whole run, with start-up and shutdown */
    int64_t rank, last_rank; /* NONE: all processes */
};
#define WHOLE_RUN ((struct selection){NULL, NONE, NONE})

#define TIME_METRIC "TIME"

enum timer_order {
    BY_INCLUSIVE,
    BY_EXCLUSIVE,
    BY_CALLS,
    BY_SUBROUTINES,
    BY_INCLUSIVE_PER_CALL,
    BY_EXCLUSIVE_PER_CALL,
    TIMER_ORDER_COUNT
};

/* What the timers table shows. Zeroed, it is every metric of every timer. */
struct timer_query {
    const char *metric, *name;
    enum timer_order order;
    bool shows_paths;
    bool uses_samples; /* for a run without timers */
    bool is_for_files; /* names are spelt as in TAU's, and there is no mean */
};

typedef LIST(struct hotspot_row) hotspot_list;
typedef LIST(struct site_row) site_list;
typedef LIST(struct operation_row) operation_list;

struct analysis {
    const struct result *result;
    int64_t region, rank, last_rank; /* as selected, or NONE */
    id_list focus_sets;              /* those with the region of efficiencies, sorted */
    struct weight *weights;          /* of each context itself */
    struct weight total;
    struct counted *counts, all_counts; /* likewise; NULL if the run was not counted */
    id_list counted_sets;
    bool lacks_ranks;                          /* some of the selected ones were not counted */
    bool splits_pool;                          /* some of them are in a pool that is not selected */
    LIST(struct result_region_member) members; /* by set; only if it was counted */
    bool shows_loops;          /* in the call trees; set it before asking for them */
    size_t most_nodes, pruned; /* likewise, with 0 for all; how many the last tree lost to that */
    struct timer_query timer_query;  /* likewise */
    struct event_sum *region_events; /* for each region, each event */
    text_list texts;                 /* and other memory that rows point to */

    struct run_row run;
    LIST(struct region_row) regions;
    LIST(struct thread_row) threads;
    LIST(struct process_row) processes;
    hotspot_list functions;
    site_list mpi, openmp;
    LIST(struct finding_row) findings;
    LIST(struct warning_row) warnings;
    LIST(struct gpu_row) gpus;
    int64_t *gpu_rows; /* for each of the result's; NONE if its process is not selected */
    operation_list kernels, kernel_totals, copies, launches, gpu_calls;

    LIST(struct machine_row) machine;
    LIST(struct roof_row) roofs;
    /* Filled only when their tables are asked for. */
    hotspot_list modules, lines, top_down, bottom_up, by_work;
    LIST(struct loop_row) loops, loop_parts, loop_listing;
    LIST(struct source_row) source;
    LIST(struct roofline_row) roofline;
    LIST(struct chart) charts;
    LIST(struct timeline_row) timeline;
    LIST(struct counter_row) counters;
    LIST(struct timer_row) timers;
    LIST(struct statistic_row) statistics;
    LIST(struct quality_row) quality;
    struct facts *facts; /* for each loop; NULL unless the run was analysed */
    LIST(struct advice_row) advice;
    const char *advice_headline;
    LIST(struct dependence_row) dependences;
    LIST(struct access_row) accesses;
    LIST(struct offload_row) offload;
    LIST(struct build_row) build_notes;
    LIST(struct cache_row) cache;
    LIST(struct gpu_step_row) gpu_timeline;
    LIST(struct gpu_counter_row) gpu_counters;
};

/* Fails if the selection names nothing. Free the analysis either way. */
bool analysis_open(struct analysis *analysis, const struct result *result,
                   struct selection selection, struct error *error);
void analysis_free(struct analysis *analysis);

struct view {
    const char *name, *summary;
    struct table (*table)(struct analysis *analysis);
    bool is_repeat; /* another table has all of its figures */
};

/* Ends with an empty one. */
extern const struct view views[];

const struct view *view_of(struct table (*table)(struct analysis *analysis));
struct table run_table(struct analysis *analysis);

/* One row or none; the roofs belong to it. */
struct table machine_table(struct analysis *analysis);
struct table roofs_table(struct analysis *analysis);

struct table timers_table(struct analysis *analysis);
struct table statistics_table(struct analysis *analysis);

/* Fails if the query names a metric or a timer that the run lacks. */
bool timers_check_query(struct analysis *analysis, struct error *error);

/* The event with that name that has values; or NULL, with the reason. */
const struct result_event *metric_named(const struct result *result, const char *name,
                                        const char **reason);

/* The region whose efficiencies the summary and the findings are about. */
static inline const struct region_row *analysis_region(const struct analysis *analysis)
{
    return analysis->regions.items;
}
