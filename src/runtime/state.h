/* A thread's state. A transition writes only that thread's own cache lines: no lock, atomic
 * operation, allocation or system call. Call from the thread itself, outside signal handlers. */
#pragma once

#include "runtime/thread.h"

void state_start(struct thread *thread);
void state_extend_timeline(struct thread *thread, uint64_t now);

/* Returns the previous state. */
static ALWAYS_INLINE enum thread_state state_switch_at(struct thread *thread,
                                                       enum thread_state state, uint64_t now)
{
    struct segment_thread *record = thread->record;
    enum thread_state previous = record->state;
    now = MAX(now, thread->since);
    if (UNLIKELY(now >= thread->next_boundary))
        state_extend_timeline(thread, now);
    record->totals.ticks[previous] += now - thread->since;
    thread->since = now;
    STORE(record->state, state);
    return previous;
}

static ALWAYS_INLINE enum thread_state state_switch(struct thread *thread, enum thread_state state)
{
    return state_switch_at(thread, state, process_ticks());
}
