/* Reads from a segment what its rank is waiting for. */
#include "merge/fold.h"
#include "passes/hangs/hangs.h"
#include "result/known_code.h"
#include "segment/totals.h"

#define RECENTLY (SECOND / 2)

static const struct segment_thread *thread_of(const struct fold *fold,
                                              const struct segment_caller *caller)
{
    return segment_reader_get(fold->reader, BLOCK_THREAD, caller->block.thread);
}

static int64_t time_since(const struct fold *fold, uint64_t tick)
{
    return fold_nanoseconds(fold, ticks_between(tick, fold->end_tick));
}

static int64_t time_in_state(const struct fold *fold, const struct segment_thread *thread)
{
    return time_since(fold, fold->reader->header->start.tick + ticks_accounted(&thread->totals));
}

/* A rank that works between its polls is overlapping, and not waiting. */
static bool only_polls(const struct fold *fold, const struct segment_caller *caller)
{
    const struct segment_thread *thread = thread_of(fold, caller);
    return caller->first_poll && time_in_state(fold, thread) < RECENTLY &&
           thread->site == caller->site &&
           ticks_between(caller->idle_by_first_poll, ticks_not_working(thread)) >
               ticks_between(caller->first_poll, fold->end_tick) / 4;
}

static enum standing standing_of(const struct fold *fold, const struct segment_caller *caller)
{
    const struct segment_thread *thread = thread_of(fold, caller);
    return only_polls(fold, caller)                           ? STANDING_POLLING
           : state_is_mpi(thread->state) && !thread->blocking ? STANDING_BLOCKED
                                                              : STANDING_OUTSIDE;
}

static void add_awaited(const struct fold *fold, struct party *party,
                        const struct segment_caller *caller)
{
    struct map handles = {0};
    for (size_t i = 0; i < caller->own_count; i++)
        *LIST_ADD(party->awaits) = caller->own[i];
    for (size_t i = 0; i < MIN(caller->request_count, SHOWN_REQUESTS); i++)
        *map_at(&handles, KEY((int64_t)caller->requests[i])) = true;
    for (size_t i = 0; i < fold_count(fold, BLOCK_TRANSFERS) && handles.count; i++) {
        const struct segment_transfer *request = fold_record(fold, BLOCK_TRANSFERS, i);
        if (request->is_active && map_get(&handles, KEY((int64_t)request->handle)) != NONE)
            *LIST_ADD(party->awaits) = *request;
    }
    party->needs_only_one = caller->request_count > 1 && caller->needs_only_one;
    map_free(&handles);
}

/* A rank that makes other calls, as one-sided ones, is not stalled. */
static void add_caller(struct fold *fold, struct party *party, const struct segment_caller *caller)
{
    const struct segment_thread *thread = thread_of(fold, caller);
    enum standing standing = standing_of(fold, caller);
    if (standing != STANDING_POLLING && thread->totals.calls[SITE_MPI] > caller->calls_by_then + 1)
        party->quiet = MIN(party->quiet, time_in_state(fold, thread));
    if (standing == STANDING_OUTSIDE || party->row.standing != STANDING_OUTSIDE)
        return;
    const struct segment_site *site = segment_reader_get(fold->reader, BLOCK_SITES, thread->site);
    party->row.standing = standing;
    party->row.site = site ? fold_site_id(fold, site) : NONE;
    party->row.length = standing == STANDING_POLLING ? time_since(fold, caller->first_poll)
                                                     : time_in_state(fold, thread);
    if (thread->site == caller->site)
        add_awaited(fold, party, caller);
}

/* One that waits for work or for other threads, with no time limit, will not call MPI of its own
 * accord. */
static bool may_call_mpi(const struct fold *fold, const struct segment_thread *thread)
{
    const struct segment_blocking *call =
        segment_reader_get(fold->reader, BLOCK_BLOCKINGS, thread->blocking);
    int64_t callee =
        call && call->operation >= OPERATION_LOCK ? fold_frame_context(fold, call->frame) : NONE;
    bool sleeps =
        callee != NONE && !is_under_call(fold->result, callee, "*@(timed|clock|syscall)*");
    return thread->state != STATE_ABSENT && thread->state != STATE_IDLE &&
           thread->state != STATE_OMP_WAIT && !thread->is_helper && !sleeps;
}

int compare_channels(const void *left, const void *right)
{
    const struct segment_channel *a = left, *b = right;
    return a->peer != b->peer ? COMPARE(a->peer, b->peer) : COMPARE(a->label, b->label);
}

static void add_counts(const struct fold *fold, struct party *party)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_CHANNELS); i++)
        *LIST_ADD(party->channels) =
            *(const struct segment_channel *)fold_record(fold, BLOCK_CHANNELS, i);
    LIST_SORT(party->channels, compare_channels);
    for (size_t i = 0; i < fold_count(fold, BLOCK_COMMUNICATORS); i++) {
        const struct segment_communicator *on = fold_record(fold, BLOCK_COMMUNICATORS, i);
        if (on->members > 1)
            *LIST_ADD(party->communicators) = (struct joined){on->label, on->collectives};
    }
}

void fold_party(struct fold *fold, void *parties)
{
    const struct segment_header *header = fold->reader->header;
    const struct result_process *process = &fold->result->processes.items[fold->process];
    if (!header->world_size || !header->traffic.last_progress)
        return;
    struct party *party = LIST_ADD(*(party_list *)parties);
    *party = (struct party){fold->process,
                            header->world_size,
                            {0, header->rank, STANDING_OUTSIDE, NONE, NONE, .awaited = NONE},
                            time_since(fold, header->traffic.last_progress),
                            .longest_pause = fold_nanoseconds(fold, header->traffic.longest_pause)};
    party->row.length = party->quiet;
    if (process->fate == FATE_EXITED || header->global_end) {
        party->row.standing = STANDING_GONE;
        party->row.site = process->last_site;
        party->quiet = INT64_MAX;
    }
    if (process->fate == FATE_EXITED)
        return;
    size_t callers = 0;
    LIST_EACH (record, fold->reader->records[BLOCK_CALLER])
        if (party->row.standing != STANDING_GONE)
            add_caller(fold, party, fold_at(fold, *record));
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++)
        callers += may_call_mpi(fold, fold_record(fold, BLOCK_THREAD, i));
    party->is_sure = !header->traffic.has_many_callers || callers <= 1;
    add_counts(fold, party);
}
