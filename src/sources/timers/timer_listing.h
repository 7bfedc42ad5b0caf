/* The rows of timers while they are being listed, and the names in them. Text belongs to the
 * analysis. */
#pragma once

#include "analysis/analysis.h"
#include "sources/timers/tables.h"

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
    bool adds_samples; /* only for a run with timers */
    bool is_for_files; /* names are spelt as in TAU's, and there is no mean */
};

/* A timer or a path of timers, in one thread or as the mean of all. Its unit is the metric's. */
struct timer_row {
    const char *name, *groups, *metric, *unit, *scope;
    struct place place;
    int64_t id, node, context, thread; /* NONE for the mean */
    int64_t is_path;
    double calls, subroutines, exclusive, inclusive, per_call, share;
    double order; /* by which it is sorted */
    const char *source;
};

typedef LIST(struct timer_row) timer_list;

/* Where each thread stands in TAU's numbering; `thread` is NONE for one that has no figures. */
struct thread_place {
    int64_t node, context, thread;
    const char *scope;
};
struct thread_place *place_threads(const struct analysis *analysis, bool by_samples);

struct timer_listing {
    const struct analysis *analysis;
    const struct timer_query *query;
    const struct thread_place *places;
    timer_list rows;
};

/* A row of that thread with no figures yet, for the metric TIME. Valid until the next. */
struct timer_row *add_timer_row(struct timer_listing *listing, int64_t thread, const char *name,
                                const char *groups);

/* For a run without timers: the threads' lives, MPI calls, regions and samples, as timers' rows. */
void add_sampled_timers(struct timer_listing *listing);

/* For a run with timers, from which the samples take nothing away. */
void add_samples_beside_timers(struct timer_listing *listing);

/* The name of a timer, and of a path of timers; TAU's files spell them in their own way. */
const char *timer_name(const struct analysis *analysis, int64_t timer, bool is_for_files);
const char *path_name(const struct analysis *analysis, int64_t path, bool is_for_files);
