/* Reading a thread's totals from outside that thread. Pure and async-signal-safe; while the thread
 * runs, the answer is off by no more than the time that the read takes. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/macros.h"
#include "segment/layout.h"

static inline bool state_is_useful(enum thread_state state)
{
    return state == STATE_USEFUL || state == STATE_TEAM_USEFUL;
}

static inline bool state_is_mpi(enum thread_state state)
{
    return state == STATE_MPI || state == STATE_TEAM_MPI;
}

static inline uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

static inline struct instant instant_now(bool use_counter)
{
    return (struct instant){clock_ticks(use_counter), clock_now(), clock_read(CLOCK_REALTIME)};
}

/* The state, with a wait whose team has ended read as idling. */
static inline enum thread_state thread_state_now(const struct segment_thread *thread)
{
    enum thread_state state = LOAD(thread->state);
    return state == STATE_OMP_WAIT && LOAD(thread->team_end) ? STATE_IDLE : state;
}

/* The totals at tick `now`, with the open interval closed. */
static inline struct thread_totals thread_totals_at(const struct segment_thread *thread,
                                                    uint64_t process_start, uint64_t now)
{
    enum thread_state state = LOAD(thread->state);
    uint64_t team_end = LOAD(thread->team_end), since = process_start;
    struct thread_totals totals = thread->totals;
    for (int each = 0; each < STATE_COUNT; each++)
        since += totals.ticks[each];
    if (state == STATE_OMP_WAIT && team_end && team_end < now) {
        totals.ticks[state] += ticks_between(since, team_end);
        since = MAX(since, team_end);
        state = STATE_IDLE;
    }
    totals.ticks[state] += ticks_between(since, now);
    return totals;
}
