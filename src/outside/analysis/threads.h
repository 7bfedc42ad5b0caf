/* Each thread's time, in seconds. */
#pragma once

#include "analysis/breakdown.h"
#include "analysis/work.h"

struct thread_row {
    const char *process, *role, *cpus;
    int64_t id, rank, pid, tid, lives, calls;
    double lifetime_s, useful_s, waiting_s, states[STORED_STATE_COUNT];
    double causes[CAUSE_COUNT]; /* idle time is in `states` too */
    double cpu_s, useful_cpu_s, off_cpu_s, preempted_s;
    struct event_figures events;
    struct counted counted;
    struct work_figures work;
};

struct thread_rows {
    struct thread_row *items;
    size_t count;
};

/* By rank. */
const struct thread_rows *threads_of(const struct analysis *analysis);
extern const struct view threads_view, causes_view;

/* A row with only the thread's names and those times. */
struct thread_row thread_row_of(const struct result *result, const struct result_thread_time *time);

/* Divides its useful time in those proportions. Locks and idling are then no part of it. */
void thread_row_divide(struct thread_row *row, const double causes[CAUSE_COUNT]);

/* For the lists of states, in a table whose rows have `states`. */
#define STATE_COLUMN(name, key, ...) \
    COLUMN_AS(#key "_s", states[STATE_##name], NULL, SECONDS, MEASURED),
