/* Each thread's states over the run, in steps. Times are seconds. */
#pragma once

#include "analysis/threads.h"

/* Timelines show the listed states of model/states.h, in their places. Before them comes computing,
 * and after them the other causes but idling, which is a state too. A result without causes has its
 * useful time as on and off the CPU. */
enum { SHOWN_ON_CPU, SHOWN_OFF_CPU, SHOWN_STATE_COUNT = STORED_STATE_COUNT + CAUSE_IDLE - 1 };
_Static_assert(SHOWN_OFF_CPU + 1 == FIRST_LISTED_STATE, "the listed states keep their places");
#define SHOWN_CAUSE(cause)                     \
    ((cause) == CAUSE_COMPUTING ? SHOWN_ON_CPU \
     : (cause) == CAUSE_IDLE    ? STATE_IDLE   \
                                : STORED_STATE_COUNT + (cause)-1)

struct shown_state {
    const char *key;
    const char *label; /* as it would stand in a sentence */
    char letter;
    const char *colour, *columns, *about;
};
struct shown_state shown_state(const struct analysis *analysis, int state);

/* Its label as a heading. */
const char *shown_state_name(const struct analysis *analysis, int state);

struct state_times {
    double of[SHOWN_STATE_COUNT];
};

struct timeline_row {
    int64_t id, rank, tid, bucket;
    double start_s, length_s, useful_s, cpu_s, off_cpu_s;
    double states[SHOWN_STATE_COUNT], causes[CAUSE_COUNT];
};

/* Without causes, all its useful time is on the CPU. */
struct state_times shown_times_of(const struct thread_row *thread);

/* Of a pool's thread, it has the mean. */
struct timeline_row timeline_row_of(const struct result *result,
                                    const struct result_bucket *bucket);
int commonest_state(const struct timeline_row *row);

/* Its rows are by rank, thread and time. */
extern const struct view timeline_view;
