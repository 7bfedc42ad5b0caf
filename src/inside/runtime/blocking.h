/* Times the calls in which a thread may block: I/O, sleeps, and waits for locks or other threads.
 *
 * Each is charged to its own call path as it begins, so a thread that sleeps needs no signal, and
 * one that is killed there has the time. The thread's state stays as it is, as TALP's figures need.
 * Only the outermost such call counts, and none within MPI, OpenMP's waits or a GPU's runtime.
 *
 * For the calling thread, also in the program's signal handlers. Keeps errno. */
#pragma once

#include "runtime/thread.h"

void blocking_start(struct thread *thread);

bool blocking_is_nested(struct thread *thread, struct caller from);

/* The calling thread, if a call from there is to be timed; else NULL. */
static ALWAYS_INLINE struct thread *blocking_thread(struct caller from)
{
    struct thread *thread = this_thread;
    return thread && state_is_useful(thread->record->state) && !thread->blocking.is_busy &&
                   process.run.sample_period &&
                   (LIKELY(!thread->record->blocking) || !blocking_is_nested(thread, from))
               ? thread
               : NULL;
}

/* `callee` is the function that is about to be called; 0 in MPI, whose site says that. */
void blocking_begin(struct thread *thread, struct caller from, const void *callee,
                    enum operation operation, union blocked_on subject);

/* Returns the record that the call was added to; NULL if there is none. */
struct segment_blocking *blocking_end(struct thread *thread);

/* The same, for a call whose subject or holder is known only now. Its time stops at `now`. */
struct segment_blocking *blocking_end_as(struct thread *thread, uint64_t now,
                                         union blocked_on subject, uint32_t holder);

/* For a sample that found the thread elsewhere: a jump has left the call, or a handler runs. */
void blocking_abandon(struct thread *thread);

/* The offset of the frame of a call that is not timed, or 0. */
uint32_t blocking_frame(struct thread *thread, struct caller from, const void *callee);

static ALWAYS_INLINE void blocking_add_bytes(struct segment_blocking *record, uint64_t bytes)
{
    record->bytes += bytes;
    record->small_calls += bytes < SMALL_REQUEST;
    record->most_bytes = MAX(record->most_bytes, bytes);
}

static ALWAYS_INLINE struct thread *blocking_enter(struct caller from, const void *callee,
                                                   enum operation operation)
{
    struct thread *thread = blocking_thread(from);
    if (thread)
        blocking_begin(thread, from, callee, operation, (union blocked_on){.bits = 0});
    return thread;
}

static inline void blocking_leave(struct thread *const *thread)
{
    if (*thread)
        blocking_end(*thread);
}

/* Times the rest of a wrapper, which must not be inlined. */
#define BLOCKING_CALL(callee, operation)                                    \
    __attribute__((cleanup(blocking_leave), unused)) struct thread *timed = \
        blocking_enter(CALLER(), callee, operation)
