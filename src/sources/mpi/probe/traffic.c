#include "sources/mpi/probe/traffic.h"

#include <sched.h>

#include "base/pages.h"
#include "segment/times.h"
#include "sources/mpi/probe/ledger.h"
#include "sources/mpi/probe/log.h"
#include "sources/mpi/probe/roles.h"

#define SPINS_BEFORE_YIELD 200
/* A loop that spends at most this many times as long between its polls as in them only waits. */
#define TIGHT_LOOP 2

static struct {
    uint32_t life; /* of the process that started it */
    uint32_t world_size;
    float tick;
    bool has_many_callers;
    bool is_locked; /* atomic */
} traffic;

static __attribute__((noinline)) void await_lock(void)
{
    KEEP_ERRNO;
    for (unsigned spins = 0;
         LOAD(traffic.is_locked) || __atomic_test_and_set(&traffic.is_locked, __ATOMIC_ACQUIRE);
         spins++)
        if (spins >= SPINS_BEFORE_YIELD)
            sched_yield();
}

static ALWAYS_INLINE void lock(void)
{
    if (traffic.has_many_callers &&
        UNLIKELY(__atomic_test_and_set(&traffic.is_locked, __ATOMIC_ACQUIRE)))
        await_lock();
}

static ALWAYS_INLINE void unlock(void)
{
    if (traffic.has_many_callers)
        __atomic_clear(&traffic.is_locked, __ATOMIC_RELEASE);
}

/* As of the thread's last transition. MPI-IO is no communication. */
static ALWAYS_INLINE uint64_t ticks_in_mpi(const struct segment_thread *record)
{
    return record->totals.ticks[STATE_MPI] + record->totals.ticks[STATE_TEAM_MPI] -
           record->blocked[BLOCKED_IN_MPI];
}

static __attribute__((noinline)) bool add_caller(struct thread *thread)
{
    KEEP_ERRNO;
    struct own *own = own_of(thread);
    if (!own->operations)
        own->operations = pages_new(MOST_OPERATIONS * sizeof *own->operations);
    struct block *block = own->operations ? segment_allocate(&process.segment, SHARE_mpi,
                                                             BLOCK_CALLER, sizeof *own->caller)
                                          : NULL;
    if (!block) {
        process_count_loss(LOSS_MESSAGES);
        return false;
    }
    block->thread = thread->storage.owner;
    own->caller = (struct segment_caller *)block;
    own->caller->last_ended = thread->since;
    own->caller->calls_by_then = thread->record->totals.calls[SITE_MPI];
    own->mpi_by_last_end = ticks_in_mpi(thread->record);
    own->gap.tick = traffic.tick;
    own->gap.room = MIN(log_room_for_samples(), GAP_SAMPLES);
    block_commit(block);
    return true;
}

void traffic_start(struct thread *thread, bool has_world)
{
    struct segment_header *header = process.segment.header;
    if (!mpi_library.is_known || !process.run.sample_period)
        return;
    int level = 0, multiple = mpi_library.abi == ABI_STANDARD ? 4096 : 3;
    if (has_world)
        mpi_library.thread_level(&level);
    traffic.has_many_callers |= !has_world || level >= multiple;
    header->traffic.has_many_callers = traffic.has_many_callers;
    if (traffic.life == process.life) {
        if (has_world)
            ledger_start(true);
        return;
    }
    traffic.world_size = (uint32_t)header->world_size;
    traffic.tick = (float)tick_length(header, instant_now(process.uses_cpu_ticks));
    header->traffic.last_progress = thread->since;
    ledger_start(has_world);
    log_start(header->world_size, thread->since);
    add_caller(thread);
    STORE(traffic.life, process.life);
}

static __attribute__((noinline)) void *reserve(struct scratch *scratch, size_t size)
{
    KEEP_ERRNO;
    if (size <= scratch->size)
        return scratch->pages;
    if (scratch->pages)
        pages_free(scratch->pages, scratch->size);
    scratch->pages = pages_new(size = roundup(2 * size, SMALL_PAGE));
    scratch->size = scratch->pages ? size : 0;
    return scratch->pages;
}

/* MPI overwrites those that it completes. */
static ALWAYS_INLINE bool keep_requests(struct own *own, const struct mpi_call *call,
                                        struct arguments arguments)
{
    struct segment_caller *caller = own->caller;
    int count = call->requests ? MAX(integer_at(arguments, call->requests), 0) : 1;
    own->requests = LIKELY(count <= SHOWN_REQUESTS)
                        ? caller->requests
                        : reserve(&own->handles, (size_t)count * sizeof *own->requests);
    if (UNLIKELY(!own->requests))
        return false;
    for (int i = 0; i < count; i++)
        own->requests[i] = spelling_in_array(arguments, call->request, i);
    for (int i = 0; UNLIKELY(count > SHOWN_REQUESTS) && i < SHOWN_REQUESTS; i++)
        caller->requests[i] = own->requests[i];
    caller->request_count = (uint32_t)count;
    caller->needs_only_one = call->index;
    return true;
}

/* Only a status tells what has arrived, and from whom. */
static ALWAYS_INLINE void ask_for_statuses(struct own *own, const struct mpi_call *call,
                                           struct arguments arguments)
{
    if (!mpi_library_ignores(call_argument(arguments.frame, call->status), arguments.is_fortran))
        return;
    size_t count = call->requests && (!call->index || call->done) ? own->caller->request_count : 1;
    size_t size = count * LARGEST_STATUS;
    void *statuses = count <= 1                   ? own->status
                     : size <= own->statuses.size ? own->statuses.pages
                                                  : reserve(&own->statuses, size);
    if (LIKELY(statuses))
        set_call_argument(arguments.frame, call->status, (word)statuses);
}

ALWAYS_INLINE bool traffic_begin(struct thread *thread, const struct mpi_call *call,
                                 struct arguments arguments)
{
    struct own *own = own_of(thread);
    if (UNLIKELY(!own->caller) && (LOAD(traffic.life) != process.life || !add_caller(thread)))
        return false;
    bool takes_requests = call->role == CALL_COMPLETE || call->role == CALL_START ||
                          call->role == CALL_CANCEL || call->role == CALL_FORGET;
    if (takes_requests && !keep_requests(own, call, arguments))
        return false;
    if (call->status)
        ask_for_statuses(own, call, arguments);
    if (!takes_requests && !call->flag) {
        own->caller->request_count = own->caller->own_count = 0;
        lock();
        role_before(own, call, arguments);
        unlock();
    }
    return true;
}

static __attribute__((noinline)) void
begin_polling(struct thread *thread, const struct mpi_call *call, struct arguments arguments)
{
    struct own *own = own_of(thread);
    own->caller->first_poll = thread->since;
    own->caller->poll_site = thread->record->site;
    own->at_first_poll.mpi = ticks_in_mpi(thread->record);
    own->at_first_poll.samples = own->gap.count;
    lock();
    process.segment.header->traffic.is_polling = true;
    if (call->role == CALL_PEEK)
        role_before(own, call, arguments);
    unlock();
}

/* The polls that found nothing become the start of the one that did. */
static __attribute__((noinline)) void fold_polls(struct thread *thread, uint64_t *began,
                                                 uint64_t *spent, uint64_t *work)
{
    struct own *own = own_of(thread);
    uint64_t span = ticks_between(own->caller->first_poll, *began);
    uint64_t polled =
        MIN(ticks_between(own->at_first_poll.mpi, ticks_in_mpi(thread->record)), span);
    bool is_tight = span - polled <= TIGHT_LOOP * polled;
    *spent += polled;
    *began -= is_tight ? span : polled;
    if (is_tight) {
        *work = ticks_between(span - polled, *work);
        own->gap.count = MIN(own->gap.count, own->at_first_poll.samples);
    }
}

static ALWAYS_INLINE void log_call(struct thread *thread, bool is_poll, uint64_t now)
{
    struct own *own = own_of(thread);
    struct segment_caller *caller = own->caller;
    struct traffic_summary *summary = &process.segment.header->traffic;
    uint64_t began = thread->since, spent = now - began, in_mpi = ticks_in_mpi(thread->record);
    uint64_t work = ticks_between(caller->last_ended + (in_mpi - own->mpi_by_last_end), began);
    own->mpi_by_last_end = in_mpi + spent;
    if (is_poll && caller->first_poll)
        fold_polls(thread, &began, &spent, &work);
    log_add((struct log_call){began, (float)(int64_t)(now - began), (float)(int64_t)spent,
                              (float)(int64_t)work, thread->record->site, own->serial++,
                              (uint16_t)own->operation_count, (uint8_t)own->gap.count,
                              own->is_vague, false},
            own->operations, own->gap.of);
    if (own->operation_count && own->operations->kind == OP_ALL && own->operations->completes &&
        own->operations->peer == traffic.world_size)
        log_align(now);
    own->gap.count = 0;
    own->gap.least = 0;
    caller->last_ended = now;
    caller->calls_by_then = thread->record->totals.calls[SITE_MPI];
    caller->first_poll = 0;
    summary->longest_pause =
        MAX(summary->longest_pause, ticks_between(summary->last_progress, now));
    summary->last_progress = now;
    summary->is_polling = false;
}

ALWAYS_INLINE uint64_t traffic_end(struct thread *thread, const struct mpi_call *call,
                                   struct arguments arguments, struct segment_site *site,
                                   word result)
{
    struct own *own = own_of(thread);
    int error = error_of(call, arguments, result);
    if (call->flag && LIKELY(!error) && !*(const int *)call_argument(arguments.frame, call->flag)) {
        if (UNLIKELY(!own->caller->first_poll))
            begin_polling(thread, call, arguments);
        return process_ticks();
    }
    own->operation_count = own->is_vague = 0;
    lock();
    if (LIKELY(!error))
        role_after(own, call, arguments, site);
    else
        role_failed(own, call, arguments, error);
    own->caller->request_count = own->caller->own_count = 0;
    uint64_t now = process_ticks();
    if (own->operation_count || own->is_vague) {
        site->was_logged = true;
        log_call(thread, call->flag, now = MAX(now, thread->since));
    }
    unlock();
    return now;
}

/* It is logged at once, since a rank may never return from it. The merge gives it its length. */
void traffic_finalize(struct thread *thread)
{
    struct own *own = own_of(thread);
    if (!own->caller)
        return;
    own->operations[0] = (struct log_operation){.peer = MIN(traffic.world_size, UNKNOWN_PEER),
                                                .kind = OP_FINALIZE,
                                                .posts = true,
                                                .completes = true};
    own->operation_count = 1;
    own->is_vague = false;
    own->caller->request_count = own->caller->own_count = 0;
    lock();
    log_call(thread, false, thread->since);
    unlock();
    own->gap.room = 0;
}
