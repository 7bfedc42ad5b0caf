/* The threads of a run, as the lanes of a chart. Where there are too many, a lane stands for
 * several, and its figures are their mean. Lanes borrow nothing. Not thread-safe. */
#pragma once

#include "passes/timeline/timeline.h"

#define MOST_LANES 4096

struct lane {
    char *name;
    int64_t rank, last_rank, threads;
    struct state_times shares[TIMELINE_BUCKETS]; /* of each step of the run */
};

struct lanes {
    LIST(struct lane) list;
    id_list of_thread;
    size_t shown, dormant; /* threads; the latter are outside the efficiencies, and hardly ran */
};

struct lanes lanes_of(const struct result *result);
void lanes_free(struct lanes *lanes);

/* NONE for a thread that is left out, as those that are unpacked from a pool are. */
static inline int64_t lane_of(const struct lanes *lanes, int64_t thread)
{
    return (size_t)thread < lanes->of_thread.count ? lanes->of_thread.items[thread] : NONE;
}

/* How many of the selected threads were in each state, in each step. */
void lanes_add_up(const struct lanes *lanes, const struct analysis *analysis,
                  struct state_times threads[TIMELINE_BUCKETS]);
