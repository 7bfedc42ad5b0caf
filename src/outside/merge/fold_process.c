#include <stdlib.h>

#include <sys/wait.h>

#include "base/text.h"
#include "merge/fold.h"
#include "segment/totals.h"

int64_t segment_last_moment(const struct segment_header *header, const struct entry_header *entry)
{
    if (header->ending == ENDING_NONE || entry->is_alive)
        return MAX(entry->last_alive, header->start.monotonic);
    double age = (double)ticks_between(header->start.tick, header->end_tick) *
                 tick_length(header, entry->seen);
    return header->start.monotonic + (int64_t)MIN(age, 0x1p58);
}

/* If no collector saw the death, the threads' own last transitions are the later evidence. */
static uint64_t find_end_tick(const struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    if (header->ending != ENDING_NONE && !fold->entry->is_alive)
        return header->end_tick;
    double age = (double)(segment_last_moment(header, fold->entry) - header->start.monotonic);
    uint64_t end = header->start.tick + (uint64_t)MIN(age / fold->tick, 0x1p62);
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        uint64_t since = header->start.tick + ticks_accounted(&thread->totals);
        end = MAX(end, MIN(MAX(since, thread->path_since), fold->entry->seen.tick));
    }
    return end;
}

/* A raw system call ends a program, or replaces it, with no word to the runtime. */
static enum ending ending_of(const struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    if (header->ending != ENDING_NONE || fold->entry->is_alive)
        return header->ending;
    if (fold->has_successor || (fold->entry->has_lived_on && !fold->entry->is_reaped))
        return ENDING_EXEC;
    bool is_in_mpi = header->global_begin && !header->global_end;
    return (fold->entry->is_reaped ? WIFEXITED(fold->entry->status)
                                   : fold->ended_well && !is_in_mpi)
               ? ENDING_QUICK
               : ENDING_NONE;
}

static enum fate fate_of(const struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    enum ending ending = ending_of(fold);
    if (header->aborted)
        return FATE_ABORTED;
    if (fold->entry->is_alive)
        return FATE_RUNNING;
    if (ending == ENDING_NONE)
        return FATE_KILLED;
    if (ending == ENDING_EXEC)
        return FATE_REPLACED;
    return ending == ENDING_QUICK && header->global_begin && !header->global_end ? FATE_QUIT
                                                                                 : FATE_EXITED;
}

static int64_t peak_memory(const struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    int64_t peak = MAX(header->peak_memory > header->inherited_peak ? header->peak_memory : 0,
                       fold->entry->memory.peak);
    return peak > 0 ? peak : NONE;
}

static void add_process(struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    uint64_t start = header->start.tick, end = fold->end_tick;
    bool exited = header->ending == ENDING_EXIT || header->ending == ENDING_QUICK;
    int status = fold->entry->status;
    bool is_reaped = fold->entry->is_reaped && !fold->has_successor;
    fold->process = (int64_t)fold->result->processes.count;
    *LIST_ADD(fold->result->processes) = (struct result_process){
        .name = text_valid(header->name),
        .node = fold->node,
        .pid = header->pid,
        .rank = header->world_size ? header->rank : NONE,
        .world_size = header->world_size,
        .job = NONE,
        .started = MAX(header->start.real - fold->result->runs.items->started, 0),
        .elapsed = fold_nanoseconds(fold, ticks_between(start, end)),
        .startup = header->global_begin
                       ? fold_nanoseconds(fold, ticks_between(start, header->global_begin))
                       : NONE,
        .shutdown = header->global_end
                        ? fold_nanoseconds(fold, ticks_between(header->global_end, end))
                        : NONE,
        .fate = fate_of(fold),
        .exit_code = exited                           ? header->exit_code
                     : is_reaped && WIFEXITED(status) ? WEXITSTATUS(status)
                                                      : NONE,
        .signal = is_reaped && WIFSIGNALED(status) ? WTERMSIG(status) : NONE,
        .last_site = NONE,
        .last_context = NONE,
        .program = fold_location(fold, &(struct code){.module = header->program}).module,
        .is_counted = !!header->count_plan.is_counted,
        .pool = NONE,
        .most_threads = header->most_threads,
        .parent_pid = MAX(header->parent_pid, 0),
        .is_forked = !!header->forked,
        .peak_memory = peak_memory(fold),
    };
}

static char *cpu_list(const uint64_t mask[CPU_MASK_WORDS])
{
    int64_t cpus[CPU_MASK_WORDS * 64];
    size_t count = 0;
    for (int64_t cpu = 0; cpu < (int64_t)LENGTH(cpus); cpu++)
        if (mask[cpu / 64] >> cpu % 64 & 1)
            cpus[count++] = cpu;
    return count ? text_ranges(cpus, count) : NULL;
}

/* Their CPU time is added with their samples, so that the two always agree. */
static void add_threads(struct fold *fold)
{
    fold->first_thread = (int64_t)fold->result->threads.count;
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        *LIST_ADD(fold->result->threads) = (struct result_thread){
            .cpus = cpu_list(thread->cpus),
            .process = fold->process,
            .tid = thread->tid,
            .role = thread == fold_main_thread(fold) ? ROLE_MAIN
                    : thread->is_worker              ? ROLE_WORKER
                                                     : ROLE_OTHER,
            .lives = thread->lives,
            .preempted = thread->preempted,
        };
        struct result_run *run = fold->result->runs.items;
        if (thread->slowings)
            run->longest_period = MAX(run->longest_period, fold_sample_period(fold, thread));
    }
}

void fold_process(struct fold *fold)
{
    fold->first_work = fold->result->work.count;
    fold->first_sample = fold->result->samples.count;
    fold->first_time = fold->result->process_times.count;
    fold->tick = tick_length(fold->reader->header, fold->entry->seen);
    fold->end_tick = find_end_tick(fold);
    fold->module_ids = NEW(int64_t, fold_count(fold, BLOCK_MODULE));
    for (size_t i = 0; i < fold_count(fold, BLOCK_MODULE); i++)
        fold->module_ids[i] = NONE;
    add_process(fold);
    add_threads(fold);
    fold_plan(fold);
    fold_times(fold);
    fold_regions(fold);
    fold_sites(fold);
    fold_frames(fold);
    fold_habits(fold);
    for (size_t i = 0; sources[i]; i++)
        if (sources[i]->fold)
            sources[i]->fold(fold, fold->sources[i]);
    fold_causes(fold);
    fold_workers(fold);
    fold_timeline(fold);
    fold_fileless_free(fold);
    free(fold->times);
    free(fold->frame_contexts);
    free(fold->plan);
    free(fold->plan_text);
    map_free(&fold->work_rows);
    free(fold->region_ids);
    free(fold->module_ids);
    map_free(&fold->set_ids);
}

void **fold_sources_new(void)
{
    LIST(void *) own = {0};
    EACH_SOURCE (source)
        *LIST_ADD(own) = memory_new(1, source->merge_size);
    return own.items;
}

void fold_sources_free(void **own)
{
    for (size_t i = 0; sources[i]; i++)
        free(own[i]);
    free(own);
}
