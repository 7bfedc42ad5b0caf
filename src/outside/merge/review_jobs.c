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

/* Each of those with teams or GPUs is a job. */
static bool choose_parallel_processes(struct result *result)
{
    bool any = false;
    LIST_EACH (time, result->process_times) {
        if (time->parallel_regions) {
            result->processes.items[time->process].job = time->process;
            any = true;
        }
    }
    LIST_EACH (gpu, result->gpus)
        result->processes.items[gpu->process].job = gpu->process;
    return any || result->gpus.count;
}

void review_jobs(struct result *result)
{
    if (result->processes.count && !group_ranks(result))
        review_crew(result, choose_parallel_processes(result));
}
