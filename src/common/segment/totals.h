/* Reading a thread's totals from outside that thread. Pure and async-signal-safe; while the thread
 * runs, the answer is off by no more than the time that the read takes. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/macros.h"
#include "segment/layout.h"

static inline uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

static inline struct instant instant_now(bool uses_cpu_ticks)
{
    return (struct instant){clock_ticks(uses_cpu_ticks), clock_now(), clock_read(CLOCK_REALTIME)};
}

/* The state, with a wait whose team has ended read as idling. */
static inline enum thread_state thread_state_now(const struct segment_thread *thread)
{
    enum thread_state state = LOAD(thread->state);
    return state == STATE_OMP_WAIT && LOAD(thread->team_end) ? STATE_IDLE : state;
}

/* The age of the process at the thread's last transition. */
static inline uint64_t ticks_accounted(const struct thread_totals *totals)
{
    uint64_t sum = 0;
    for (int state = 0; state < STATE_COUNT; state++)
        sum += totals->ticks[state];
    return sum;
}

/* The totals at tick `now`, with the open interval closed. */
static inline struct thread_totals thread_totals_at(const struct segment_thread *thread,
                                                    uint64_t process_start, uint64_t now)
{
    enum thread_state state = LOAD(thread->state);
    uint64_t team_end = LOAD(thread->team_end);
    struct thread_totals totals = thread->totals;
    uint64_t since = process_start + ticks_accounted(&totals);
    if (state == STATE_OMP_WAIT && team_end && team_end < now) {
        totals.ticks[state] += ticks_between(since, team_end);
        since = MAX(since, team_end);
        state = STATE_IDLE;
    }
    totals.ticks[state] += ticks_between(since, now);
    return totals;
}

/* One column of the thread's time in blocking calls, with one that is open closed at tick `now`. */
static inline uint64_t blocked_ticks_at(const struct segment_thread *thread, unsigned column,
                                        uint64_t now)
{
    bool is_open = LOAD(thread->blocking) && thread->blocking_column == column;
    return thread->blocked[column] + (is_open ? ticks_between(thread->blocking_since, now) : 0);
}
