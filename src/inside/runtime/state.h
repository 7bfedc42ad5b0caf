/* A thread's state. A transition writes only that thread's own cache lines: no lock, atomic
 * operation or allocation, and no system call but to read events. Call from the thread itself,
 * outside signal handlers. */
#pragma once

#include "runtime/thread.h"

void state_start(struct thread *thread);
/* For a run with the code cache. STATE_ABSENT on either side means that the thread's life changed.
 */
void state_tell_code_cache(const struct thread *thread, enum thread_state previous);
/* When the timeline is due a row, and at every transition of a run that counts or has events. */
enum thread_state state_switch_slowly(struct thread *thread, enum thread_state state, uint64_t now);

static ALWAYS_INLINE enum thread_state state_store(struct thread *thread, enum thread_state state,
                                                   uint64_t now)
{
    struct segment_thread *record = thread->record;
    enum thread_state previous = record->state;
    record->totals.ticks[previous] += now - thread->since;
    thread->since = now;
    STORE(record->state, state);
    return previous;
}

/* Returns the previous state. */
static ALWAYS_INLINE enum thread_state state_switch_at(struct thread *thread,
                                                       enum thread_state state, uint64_t now)
{
    now = MAX(now, thread->since);
    return UNLIKELY(now >= thread->next_boundary) ? state_switch_slowly(thread, state, now)
                                                  : state_store(thread, state, now);
}

/* Brings the totals up to `now`, in the same state. */
static ALWAYS_INLINE void state_pass_time(struct thread *thread, uint64_t now)
{
    now = MAX(now, thread->since);
    if (UNLIKELY(now >= thread->next_row))
        state_switch_slowly(thread, thread->record->state, now);
    else
        state_store(thread, thread->record->state, now);
}

static ALWAYS_INLINE enum thread_state state_switch(struct thread *thread, enum thread_state state)
{
    return state_switch_at(thread, state, process_ticks());
}
