/* Samples, and the CPU time that no sample stands for. Together they are a process's CPU time. */

#include "merge/fold.h"
#include "merge/habits.h"
#include "segment/totals.h"
#include "sources/cpu/cpu.h"

_Static_assert((int)BUSY_LEVEL_COUNT == (int)UTILISATION_COUNT, "the levels are copied in order");

static int64_t label(struct fold *fold, int64_t parent, const char *name)
{
    return catalogue_label(fold->catalogue, parent, FUNCTION_OTHER, name);
}

/* Addresses on one line, or in one function that has no lines, share a row. */
static struct result_sample *add_cpu(struct fold *fold, struct map *rows, struct result_sample key)
{
    int64_t cpu = key.cpu;
    key.cpu = 0;
    struct result_sample *row =
        LIST_AT(fold->result->samples, rows,
                KEY(key.thread, key.context, key.region_set, key.state, key.cause), key);
    row->cpu += cpu;
    fold->result->threads.items[key.thread].cpu += cpu;
    return row;
}

/* A thread crosses into the cache in our own code, which is never counted anyway. */
static void add_uncounted(struct fold *fold, const struct result_sample *sample,
                          const struct segment_tally *tally)
{
    const struct segment_frame *frame =
        segment_reader_get(fold->reader, BLOCK_FRAMES, tally->frame);
    const struct segment_module *module =
        frame ? segment_reader_get(fold->reader, BLOCK_MODULE, frame->code.module) : NULL;
    if (!frame || !state_is_useful(tally->state) || (module && module->role == MODULE_EAVES))
        return;
    int64_t context = catalogue_frame(fold->catalogue, NONE, fold_location(fold, &frame->code));
    fold_work(fold, (struct result_work){sample->thread, context, .region_set = sample->region_set})
        ->uncounted += tally->uncounted;
}

/* A thread that is on a CPU in a call on a pipe or a socket is not asleep. */
static enum cause cause_of(struct fold *fold, const struct segment_tally *tally, int64_t context)
{
    if (tally->cause == CAUSE_SLEEP)
        return CAUSE_KERNEL;
    return state_is_useful(tally->state) ? cause_at(fold->catalogue, context, tally->cause)
                                         : tally->cause;
}

/* It is a first guess, which fold_causes scales to the thread's clocks. */
static void add_wall_time(struct result_sample *sample, const struct segment_tally *tally,
                          int64_t cpu)
{
    sample->kernel += MIN(tally->kernel, cpu);
    sample->faults += tally->faults;
    sample->grown += tally->grown;
    if (tally->is_timed && tally->cause != CAUSE_SLEEP)
        return;
    sample->wall += cpu + tally->preempted;
    if (state_is_useful(sample->state) && cause_is_useful(sample->cause))
        sample->no_core += tally->preempted;
}

static void add_tally(struct fold *fold, struct map *rows, struct segment_record record)
{
    const struct segment_tally *tally = fold_at(fold, record);
    const struct segment_thread *owner =
        segment_reader_get(fold->reader, BLOCK_THREAD, record.thread);
    bool is_last = owner->last_tally == record.offset;
    int64_t context = fold_tally_context(fold, tally);
    int64_t cpu = tally->cpu + (is_last ? MAX(owner->cpu - owner->sampled_up_to, 0) : 0);
    struct result_sample *sample = add_cpu(fold, rows,
                                           (struct result_sample){
                                               .thread = fold_thread_id(fold, record.thread),
                                               .context = context,
                                               .region_set = fold_region_set(fold, tally->sets),
                                               .state = state_stored(tally->state),
                                               .cpu = cpu,
                                               .cause = cause_of(fold, tally, context),
                                           });
    add_wall_time(sample, tally, cpu);
    if (tally->uncounted)
        add_uncounted(fold, sample, tally);
    bool is_corrected = fold->reader->header->count_plan.corrects_times;
    sample->count += MAX(tally->samples - (is_corrected ? tally->added_samples : 0), 0);
    sample->stalled += MIN(tally->added, tally->cpu);
    sample->blocked += tally->blocked;
    sample->gpu_idle += fold_count(fold, BLOCK_GPU) ? tally->gpu_idle : 0;
    for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
        sample->by_level[level] += tally->by_utilisation[level];
    if (is_last && owner == fold_main_thread(fold))
        fold->result->processes.items[fold->process].last_context = sample->context;
}

/* NULL if there is no such time. */
static struct result_sample *add_unsampled(struct fold *fold, struct map *rows, size_t thread,
                                           int64_t parent, const char *name, int64_t cpu)
{
    return cpu <= 0
               ? NULL
               : add_cpu(fold, rows,
                         (struct result_sample){
                             .thread = fold->first_thread + (int64_t)thread,
                             .context = label(fold, parent, name),
                             .region_set =
                                 fold_region_set(fold, (struct region_sets){REGION_SET_STARTUP, 0}),
                             .cpu = cpu});
}

/* A thread that ended before its first tick is known only by where it started. */
static void add_remainders(struct fold *fold, struct map *rows)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        int64_t left =
            thread->cpu - fold->result->threads.items[fold->first_thread + (int64_t)i].cpu;
        bool has_routine = left > 0 && thread->start_routine.module && !thread->is_worker;
        int64_t parent = has_routine ? catalogue_frame(fold->catalogue, NONE,
                                                       fold_location(fold, &thread->start_routine))
                                     : NONE;
        struct result_sample *row = add_unsampled(fold, rows, i, parent, NOT_SAMPLED_NAME, left);
        if (row && thread->cpu > 0) {
            row->no_core =
                (int64_t)((double)thread->preempted * (double)left / (double)thread->cpu);
            row->wall = left + row->no_core;
        }
    }
}

/* The first record is the thread that loaded the program. */
static void add_process_remainders(struct fold *fold, struct map *rows)
{
    const struct segment_header *header = fold->reader->header;
    const struct segment_thread *first = fold_record(fold, BLOCK_THREAD, 0);
    add_unsampled(fold, rows, 0, NONE, LOADING_NAME,
                  header->loading_cpu - fold->inherited.main_thread);
    int64_t unseen = header->process_cpu - fold->inherited.process;
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++)
        unseen -= fold->result->threads.items[fold->first_thread + (int64_t)i].cpu;
    add_unsampled(fold, rows, 0, NONE, NOT_SAMPLED_NAME, unseen);
    fold->inherited =
        (struct cpu_clocks){header->loading_cpu + first->cpu, header->process_cpu - MIN(unseen, 0)};
}

void fold_samples(struct fold *fold, void *unused)
{
    (void)unused;
    struct map rows = {0};
    LIST_EACH (record, fold->reader->records[BLOCK_TALLIES])
        if (((const struct segment_tally *)fold_at(fold, *record))->samples)
            add_tally(fold, &rows, *record);
    fold_moments(fold);
    add_remainders(fold, &rows);
    if (fold_count(fold, BLOCK_THREAD))
        add_process_remainders(fold, &rows);
    map_free(&rows);
}
