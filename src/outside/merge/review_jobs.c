#include <stdlib.h>

#include "merge/review.h"

struct start {
    uint64_t time;
    int64_t process;
};

/* A script may run several jobs. The nth start of a rank belongs to the nth job of that size. */
static bool group_ranks(struct result *result)
{
    LIST(struct start) starts = {0};
    LIST_EACH (process, result->processes)
        if (process->rank != NONE)
            *LIST_ADD(starts) =
                (struct start){(uint64_t)process->started, process - result->processes.items};
    LIST_SORT(starts, list_compare_keys);
    struct map occurrences = {0}, jobs = {0};
    LIST_EACH (start, starts) {
        struct result_process *process = &result->processes.items[start->process];
        int64_t occurrence = ++*map_at(&occurrences, KEY(process->world_size, process->rank));
        int64_t *job = map_at(&jobs, KEY(process->world_size, occurrence));
        if (*job == NONE)
            *job = start->process;
        process->job = *job;
    }
    map_free(&occurrences);
    map_free(&jobs);
    free(starts.items);
    return starts.count > 0;
}

/* Those with teams or GPUs. */
static bool choose_parallel_processes(struct result *result)
{
    bool any = false;
    LIST_EACH (time, result->site_times) {
        int64_t process = result->threads.items[time->thread].process;
        if (result->sites.items[time->site].construct == CONSTRUCT_PARALLEL) {
            result->processes.items[process].job = process;
            any = true;
        }
    }
    LIST_EACH (gpu, result->gpus)
        result->processes.items[gpu->process].job = gpu->process;
    return any || result->gpus.count;
}

/* Not the script that waits for it. In a run that hardly computes, the one that lasts longest. */
static void choose_busiest_process(struct result *result)
{
    int64_t *weights = NEW(int64_t, result->processes.count), best = 0;
    LIST_EACH (thread, result->threads)
        weights[thread->process] += thread->cpu;
    for (int64_t i = 0; i < (int64_t)result->processes.count; i++) {
        weights[i] += result->processes.items[i].elapsed / 100;
        best = weights[i] > weights[best] ? i : best;
    }
    if (result->processes.count)
        result->processes.items[best].job = best;
    free(weights);
}

void review_jobs(struct result *result)
{
    if (!group_ranks(result) && !choose_parallel_processes(result))
        choose_busiest_process(result);
}
