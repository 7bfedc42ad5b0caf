/* The states that timelines show. Useful time counts as blocked where the thread was off the CPU.
 * Pure. */
#pragma once

#include <math.h>

#include "analysis/rows.h"

enum shown_state {
    SHOWN_USEFUL,
    SHOWN_BLOCKED,
    SHOWN_MPI,
    SHOWN_OMP_WAIT,
    SHOWN_OMP_SCHEDULING,
    SHOWN_IDLE,
    SHOWN_GPU,
    SHOWN_STATE_COUNT
};

static const char *const state_names[SHOWN_STATE_COUNT] = {
    "Useful", "Useful, off the CPU", "MPI", "OpenMP wait", "OpenMP scheduling",
    "Idle",   "GPU runtime"};

/* In seconds. */
struct state_times {
    double of[SHOWN_STATE_COUNT];
};

static inline struct state_times states_in_step(const struct timeline_row *row)
{
    double blocked = fmax(row->useful_s - row->cpu_s, 0);
    return (struct state_times){{row->useful_s - blocked, blocked, row->mpi_s, row->omp_wait_s,
                                 row->omp_scheduling_s, row->idle_s, row->gpu_s}};
}

static inline enum shown_state commonest_state(const struct timeline_row *row)
{
    struct state_times times = states_in_step(row);
    enum shown_state longest = 0;
    for (enum shown_state state = 1; state < SHOWN_STATE_COUNT; state++)
        longest = times.of[state] > times.of[longest] ? state : longest;
    return longest;
}
