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
    if (!own->scratch)
        own->scratch = pages_new(sizeof *own->scratch);
    struct block *block = own->scratch ? segment_allocate(&process.segment, SHARE_mpi, BLOCK_CALLER,
                                                          sizeof *own->caller)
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
    caller->own_count = 0;
    caller->needs_only_one = call->index;
    own->requests_by_then = requests_so_far();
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
    own->caller->site = thread->record->site;
    if (call->status)
        ask_for_statuses(own, call, arguments);
    if (!takes_requests)
        own->caller->request_count = 0;
    if (role_starts_early(call)) {
        own->caller->own_count = 0;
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
    own->caller->idle_by_first_poll = ticks_not_working(thread->record);
    own->at_first_poll.mpi = ticks_in_mpi(thread->record);
    own->at_first_poll.samples = own->gap.count;
    lock();
    process.segment.header->traffic.is_polling = true;
    if (call->role == CALL_PEEK)
        role_before(own, call, arguments);
    unlock();
}

/* The polls that found nothing become the start of the one that did. */
static ALWAYS_INLINE void fold_polls(struct thread *thread, uint64_t *began, uint64_t *spent,
                                     uint64_t *work)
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

/* A wildcard is of no use until it is filled in. */
static __attribute__((noinline)) void add_entry(const struct thread *thread, uint64_t began,
                                                uint64_t now, uint64_t spent, uint64_t work)
{
    const struct own *own = own_of(thread);
    struct traffic_summary *summary = &process.segment.header->traffic;
    struct log_call entry = {began,
                             (float)(int64_t)(now - began),
                             (float)(int64_t)spent,
                             (float)(int64_t)work,
                             thread->record->site,
                             own->serial,
                             0,
                             (uint8_t)own->gap.count,
                             own->is_vague,
                             false};
    for (const struct note *note = own->scratch->notes;
         note < own->scratch->notes + own->note_count; note++) {
        const struct log_operation *of = &note->transfer->operation;
        if (of->peer == UNKNOWN_PEER)
            entry.is_vague |= !!(note->what & COMPLETES);
        else if (!note->transfer->is_wild)
            own->scratch->operations[entry.operations++] =
                (struct log_operation){of->label,
                                       of->number,
                                       of->peer,
                                       of->kind,
                                       note->what & POSTS,
                                       !!(note->what & COMPLETES),
                                       (float)(int64_t)note->transfer->bytes};
    }
    log_add(entry, own->scratch->operations, own->gap.of);
    summary->longest_pause =
        MAX(summary->longest_pause, ticks_between(summary->last_progress, now));
}

static ALWAYS_INLINE void log_call(struct thread *thread, const struct mpi_call *call, uint64_t now)
{
    struct own *own = own_of(thread);
    struct segment_caller *caller = own->caller;
    struct traffic_summary *summary = &process.segment.header->traffic;
    uint64_t began = thread->since, spent = now - began, in_mpi = ticks_in_mpi(thread->record);
    uint64_t work = ticks_between(caller->last_ended + (in_mpi - own->mpi_by_last_end), began);
    bool may_wait = call->role == CALL_COMPLETE || !call->request;
    own->mpi_by_last_end = in_mpi + spent;
    if (UNLIKELY(caller->first_poll)) {
        if (call->flag)
            fold_polls(thread, &began, &spent, &work);
        caller->first_poll = summary->is_polling = 0;
    }
    if (log_wants(now, call->duty ? UINT64_MAX : MAX(now - began, work), may_wait))
        add_entry(thread, began, now, spent, work);
    if (call->role == CALL_ALL && may_wait && caller->own->operation.kind == OP_ALL &&
        caller->own->operation.peer == traffic.world_size)
        log_align(now);
    own->serial++;
    own->gap.count = 0;
    own->gap.least = 0;
    caller->calls_by_then = thread->record->totals.calls[SITE_MPI];
    caller->last_ended = summary->last_progress = now;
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
    own->note_count = own->is_vague = 0;
    lock();
    if (LIKELY(!error))
        role_after(own, call, arguments, site);
    else
        role_failed(own, call, arguments, error);
    own->caller->request_count = own->caller->own_count = 0;
    uint64_t now = process_ticks();
    if (own->note_count || own->is_vague) {
        site->was_logged = true;
        log_call(thread, call, now = MAX(now, thread->since));
    }
    unlock();
    return now;
}

void traffic_free_nested(struct arguments arguments)
{
    if (LOAD(traffic.life) != process.life)
        return;
    lock();
    role_free(arguments);
    unlock();
}

/* It is logged at once, since a rank may never return from it. The merge gives it its length. */
void traffic_finalize(struct thread *thread, const struct mpi_call *call)
{
    struct own *own = own_of(thread);
    if (!own->caller)
        return;
    *own->caller->own = (struct segment_transfer){
        .operation = {.peer = MIN(traffic.world_size, UNKNOWN_PEER), .kind = OP_FINALIZE}};
    own->scratch->notes[0] = (struct note){own->caller->own, POSTS | COMPLETES};
    own->note_count = 1;
    own->is_vague = false;
    own->caller->request_count = own->caller->own_count = 0;
    lock();
    log_call(thread, call, thread->since);
    unlock();
    own->gap.room = 0;
}
