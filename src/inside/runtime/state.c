#include "runtime/state.h"

#include <string.h>

#include "runtime/words.h"

/* A tick is between a third of a nanosecond and 40 ns, so the first buckets are at most 3 ms. */
#define FIRST_STATE_SHIFT 16
#define FIRST_CPU_SHIFT 18

void state_start(struct thread *thread)
{
    thread->record->state = STATE_ABSENT;
    thread->record->state_axis.shift = FIRST_STATE_SHIFT;
    thread->record->cpu_axis.shift = FIRST_CPU_SHIFT;
    thread->since = thread->next_row = thread->next_boundary = process.start_tick;
}

static void extend_timeline(struct thread *thread, uint64_t now)
{
    struct segment_thread *record = thread->record;
    for (;;) {
        thread->next_row = process.start_tick + time_axis_next_boundary(&record->state_axis);
        if (thread->next_row > now)
            return;
        uint64_t *row = time_axis_add_row(&record->state_axis, record->state_rows[0], STATE_COUNT);
        if (row) {
            memcpy(row, record->totals.ticks, sizeof record->totals.ticks);
            row[record->state] += thread->next_row - thread->since;
        }
    }
}

static int class_of(enum thread_state state)
{
    return state == STATE_ABSENT
               ? -1
               : state_is_useful(state) + 2 * state_is_mpi(state) + 3 * state_is_gpu(state);
}

void state_tell_code_cache(const struct thread *thread, enum thread_state previous)
{
    enum thread_state state = thread->record->state;
    if (!process.code_cache || class_of(state) == class_of(previous))
        return;
    bool is_alive = state != STATE_ABSENT;
    bool is_steered = thread->made_by_openmp || thread->record->tid == process.pid;
    process.code_cache->follow(is_alive ? thread->record : NULL, !is_alive ? FOLLOW_ALWAYS
                                                                 : thread->is_mpi_setup ? FOLLOW_NOT
                                                                 : is_steered ? FOLLOW_IN_REGION
                                                                              : FOLLOW_ALWAYS);
}

__attribute__((noinline)) enum thread_state
state_switch_slowly(struct thread *thread, enum thread_state state, uint64_t now)
{
    extend_timeline(thread, now);
    enum thread_state previous = state_store(thread, state, now);
    thread->next_boundary = thread->next_row;
    if (process.code_cache || process.events_epoch) {
        thread->next_boundary = 0;
        state_tell_code_cache(thread, previous);
        words_note_state(thread);
    }
    return previous;
}
