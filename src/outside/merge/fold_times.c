/* Where each thread's wall time went, and the sums that efficiencies need. */
#include "merge/fold.h"

struct result_thread_time *fold_thread_time(struct fold *fold, int64_t thread, int64_t region,
                                            const struct thread_totals *totals)
{
    struct result_thread_time *row = LIST_ADD(fold->result->thread_times);
    *row = (struct result_thread_time){thread, region, .calls = NONE};
    for (int state = 0; state < STATE_ABSENT; state++)
        row->time[state_stored(state)] += fold_nanoseconds(fold, totals->ticks[state]);
    return row;
}

struct result_process_time process_time_of(struct process_times in_ticks, double tick)
{
    struct process_times times = process_times_scaled(in_ticks, tick);
    return (struct result_process_time){
        .calls = 1,
        .elapsed = (int64_t)times.elapsed,
        .threads = (int64_t)times.threads,
        .useful = (int64_t)times.useful,
        .mpi = (int64_t)times.mpi,
        .imbalance = (int64_t)times.imbalance,
        .scheduling = (int64_t)times.scheduling,
        .serial = (int64_t)times.serial,
        .idle_during_mpi = (int64_t)times.idle_during_mpi,
        .mpi_calls = (int64_t)times.calls[SITE_MPI],
        .parallel_regions = (int64_t)times.calls[SITE_PARALLEL],
        .tasks = (int64_t)times.calls[SITE_TASK],
        .cycles = times.cycles ? (int64_t)times.cycles : NONE,
        .instructions = times.cycles ? (int64_t)times.instructions : NONE,
        .gpu = (int64_t)times.gpu,
        .gpu_calls = (int64_t)times.calls[SITE_GPU],
    };
}

struct result_process_time *fold_process_time(struct fold *fold, int64_t region,
                                              struct process_times in_ticks)
{
    struct result_process_time *row = LIST_ADD(fold->result->process_times);
    *row = process_time_of(in_ticks, fold->tick);
    row->process = fold->process;
    row->region = region;
    return row;
}

void fold_times(struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        struct thread_totals whole = thread_totals_at(thread, header->start.tick, fold->end_tick);
        struct thread_totals global = thread_totals_in_global(header, thread, fold->end_tick);
        fold_thread_time(fold, fold->first_thread + (int64_t)i, NONE, &whole);
        fold_thread_time(fold, fold->first_thread + (int64_t)i, GLOBAL_REGION, &global);
    }
    fold_process_time(fold, GLOBAL_REGION, segment_global_times(fold->reader, fold->end_tick));
}
