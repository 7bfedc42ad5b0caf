/* Where each thread's wall time went, and the sums that efficiencies need. */
#include "collect/fold.h"
#include "segment/totals.h"

static struct thread_totals totals_at_end(const struct fold *fold,
                                          const struct segment_thread *thread)
{
    return thread_totals_at(thread, fold->reader->header->start.tick, fold->end_tick);
}

static struct thread_totals totals_in_global(const struct fold *fold,
                                             const struct segment_thread *thread)
{
    struct thread_totals totals =
        fold->reader->header->global_end ? thread->at_global_end : totals_at_end(fold, thread);
    for (int state = 0; state < STATE_COUNT; state++)
        totals.ticks[state] =
            ticks_between(thread->at_global_begin.ticks[state], totals.ticks[state]);
    totals.common_wait = ticks_between(thread->at_global_begin.common_wait, totals.common_wait);
    return totals;
}

static void add_thread_time(struct fold *fold, size_t index, int64_t region,
                            struct thread_totals totals)
{
    struct result_thread_time *row = LIST_ADD(fold->result->thread_times);
    row->thread = fold->first_thread + (int64_t)index;
    row->region = region;
    for (int state = 0; state < STATE_ABSENT; state++)
        row->time[activity_of_state(state)] += fold_nanoseconds(fold, totals.ticks[state]);
}

/* A team that never ended has not split its waiting: what all members shared is scheduling. */
static uint64_t common_wait_of_open_teams(const struct fold *fold)
{
    uint64_t members = 0, least = UINT64_MAX;
    for (size_t i = 0; !fold->reader->header->global_end && i < fold_count(fold, BLOCK_THREAD);
         i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        if (thread->in_team && !thread->team_end) {
            uint64_t waited = totals_at_end(fold, thread).ticks[STATE_OMP_WAIT];
            least = MIN(least, ticks_between(thread->wait_before_team, waited));
            members++;
        }
    }
    return members * least;
}

/* Outside teams only the main thread counts. Whatever the process's threads leave of their
 * capacity is serial time, so a worker that did not exist yet counts as idle. */
static void add_process_time(struct fold *fold, const struct thread_totals *in_teams,
                             const struct thread_totals *main)
{
    const struct segment_header *header = fold->reader->header;
    uint64_t begin = header->global_begin ? header->global_begin : header->start.tick;
    uint64_t elapsed =
        ticks_between(begin, header->global_end ? header->global_end : fold->end_tick);
    uint64_t threads = CLAMP(header->peak_threads, 1, 1U << 20);
    uint64_t useful = in_teams->ticks[STATE_TEAM_USEFUL] + main->ticks[STATE_USEFUL];
    uint64_t mpi = in_teams->ticks[STATE_TEAM_MPI] + main->ticks[STATE_MPI];
    uint64_t wait = in_teams->ticks[STATE_OMP_WAIT],
             dispatch = in_teams->ticks[STATE_OMP_SCHEDULING];
    uint64_t common = MIN(wait, in_teams->common_wait + common_wait_of_open_teams(fold));
    uint64_t serial =
        threads > 1 ? ticks_between(useful + mpi + wait + dispatch, threads * elapsed) : 0;
    *LIST_ADD(fold->result->process_times) = (struct result_process_time){
        .process = fold->process,
        .region = GLOBAL_REGION,
        .calls = 1,
        .elapsed = fold_nanoseconds(fold, elapsed),
        .threads = (int64_t)threads,
        .useful = fold_nanoseconds(fold, useful),
        .mpi = fold_nanoseconds(fold, mpi),
        .imbalance = fold_nanoseconds(fold, wait - common),
        .scheduling = fold_nanoseconds(fold, dispatch + common),
        .serial = fold_nanoseconds(fold, serial),
        .idle_during_mpi =
            fold_nanoseconds(fold, MIN(serial, main->ticks[STATE_MPI] * (threads - 1))),
    };
}

void fold_times(struct fold *fold)
{
    struct thread_totals all = {0}, main = {0};
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        struct thread_totals global = totals_in_global(fold, thread);
        add_thread_time(fold, i, NONE, totals_at_end(fold, thread));
        add_thread_time(fold, i, GLOBAL_REGION, global);
        for (int state = 0; state < STATE_COUNT; state++)
            all.ticks[state] += global.ticks[state];
        all.common_wait += global.common_wait;
        if (thread == fold_main_thread(fold))
            main = global;
    }
    add_process_time(fold, &all, &main);
}
