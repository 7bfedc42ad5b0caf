/* Times the calls in which a thread may block: I/O, sleeps, and waits for locks or other threads.
 *
 * Each is charged to its own call path as it begins, so a thread that sleeps needs no signal, and
 * one that is killed there has the time. The thread's state stays as it is, as TALP's figures need.
 * Only the outermost such call counts, and none within MPI, OpenMP's waits or a GPU's runtime.
 *
 * For the calling thread, also in the program's signal handlers. Keeps errno. */
#pragma once

#include "runtime/known_paths.h"
#include "runtime/script.h"
#include "runtime/team.h"
#include "runtime/thread.h"

void blocking_start(struct thread *thread);

/* True in a sampled process. The kernel clears it in a child, even one of a fork that passes by our
 * handlers and so still has its parent's records. Valid once a thread has started. */
extern const bool *blocking_is_on __attribute__((visibility("hidden")));

bool blocking_is_nested(struct thread *thread, struct caller from);

/* The calling thread, if a call from there is to be timed; else NULL. */
static ALWAYS_INLINE struct thread *blocking_thread(struct caller from)
{
    struct thread *thread = this_thread;
    return thread && *blocking_is_on && state_is_useful(thread->record->state) &&
                   (LIKELY(!(thread->record->blocking | thread->blocking.busy_at)) ||
                    !blocking_is_nested(thread, from))
               ? thread
               : NULL;
}

/* Only the compiler can reorder what a signal handler sees. */
static ALWAYS_INLINE void blocking_set_busy(struct thread *thread, bool is_busy)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->blocking.busy_at = is_busy ? (uintptr_t)__builtin_dwarf_cfa() : 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* These serve the two functions below, which are inlined because a `read` may take only 100 ns. */
struct segment_blocking *blocking_record(struct thread *thread, struct caller from,
                                         const void *callee, enum operation operation,
                                         union blocked_on subject);
void blocking_extend_timeline(struct thread *thread, uint64_t now);

static ALWAYS_INLINE bool blocking_repeats(const struct thread *thread, struct caller from,
                                           const void *callee, enum operation operation,
                                           union blocked_on subject)
{
    const struct segment_blocking *recent = thread->blocking.recent;
    const struct known_path *path = thread->blocking.paths.last;
    return recent && path && callee && !path->has_script && path->callee == (uintptr_t)callee &&
           recent->subject.bits == subject.bits && recent->operation == operation &&
           !recent->holder && recent->state == thread->record->state &&
           recent->sets.process == LOAD(process.region_set) &&
           recent->sets.thread == thread->record->region_set &&
           path->frame == segment_at(&process.segment, recent->frame) &&
           path->team == (thread->works_for ? thread->works_for->began : 0) &&
           trail_holds(&path->trail, from, thread->stack);
}

/* After a fork in a signal handler, the thread is the parent's. */
static ALWAYS_INLINE struct segment_blocking *blocking_in_progress(const struct thread *thread)
{
    return thread == this_thread && *blocking_is_on && thread->record->blocking
               ? segment_at(&process.segment, thread->record->blocking)
               : NULL;
}

static ALWAYS_INLINE void blocking_close(struct thread *thread, struct segment_blocking *record,
                                         uint64_t now)
{
    struct segment_thread *owner = thread->record;
    uint64_t ticks = ticks_between(owner->blocking_since, now);
    if (UNLIKELY(now >= thread->blocking.next_row))
        blocking_extend_timeline(thread, now);
    record->calls++;
    record->ticks += ticks;
    owner->blocked[owner->blocking_column] += ticks;
    PROBES_RUN(end_blocking, thread, record, ticks);
    STORE(owner->blocking, 0);
}

/* `callee` is the function that is about to be called; 0 in MPI, whose site says that. */
static ALWAYS_INLINE void blocking_begin(struct thread *thread, struct caller from,
                                         const void *callee, enum operation operation,
                                         union blocked_on subject)
{
    struct segment_thread *owner = thread->record;
    blocking_set_busy(thread, true);
    struct segment_blocking *record =
        LIKELY(blocking_repeats(thread, from, callee, operation, subject))
            ? thread->blocking.recent
            : blocking_record(thread, from, callee, operation, subject);
    if (LIKELY(record)) {
        thread->blocking.sp = from.sp;
        thread->blocking.return_address = from.return_address;
        thread->blocking.begun++;
        owner->blocking_column = blocked_column(record);
        owner->blocking_since = process_ticks();
        STORE(owner->blocking, segment_offset(&process.segment, record));
    }
    blocking_set_busy(thread, false);
}

/* Returns the record that the call was added to; NULL if there is none. */
static ALWAYS_INLINE struct segment_blocking *blocking_end(struct thread *thread)
{
    uint64_t now = process_ticks();
    blocking_set_busy(thread, true);
    struct segment_blocking *record = blocking_in_progress(thread);
    if (LIKELY(record))
        blocking_close(thread, record, now);
    blocking_set_busy(thread, false);
    return record;
}

/* The same, for a call whose subject or holder is known only now. Its time stops at `now`. */
struct segment_blocking *blocking_end_as(struct thread *thread, uint64_t now,
                                         union blocked_on subject, uint32_t holder);

/* For a sample that found the thread elsewhere: a jump has left the call, or a handler runs. */
void blocking_abandon(struct thread *thread, uintptr_t sp);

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

/* Between team_begin and the start of its workers. */
static ALWAYS_INLINE void blocking_lend_path(struct thread *leader, struct team *team)
{
    if (scripts_may_run() && team)
        STORE(team->leader_path, *blocking_is_on && !leader->blocking.busy_at
                                     ? blocking_frame(leader, team->opened_by, NULL)
                                     : 0);
}
