#include "report/export_talp.h"

#include <stdlib.h>

#include "base/clock.h"
#include "result/gpu_uses.h"

/* TALP knows no crews, so there each process is a job by itself. */
static int64_t job_of(const struct result *result, int64_t process)
{
    const struct result_process *stored = &result->processes.items[process];
    return stored->job != NONE && stored->rank == NONE ? process : stored->job;
}

/* Not a parent that only waits. */
static int64_t largest_job(const struct result *result)
{
    double *sizes = NEW(double, result->processes.count);
    int64_t largest = NONE;
    LIST_EACH (time, result->process_times) {
        int64_t job = job_of(result, time->process);
        if (job == NONE || time->region != GLOBAL_REGION)
            continue;
        sizes[job] += (double)time->cause[CAUSE_COMPUTING] +
                      (double)time->elapsed * (double)time->threads / 100;
        largest = largest == NONE || sizes[job] > sizes[largest] ? job : largest;
    }
    free(sizes);
    return largest;
}

/* Returns each process's position in the profile, or NONE. */
static int64_t *add_processes(struct talp_profile *profile, const struct result *result,
                              int64_t job)
{
    LIST(struct ranked {
        uint64_t rank;
        size_t process;
    })
    members = {0};
    int64_t *positions = NEW(int64_t, result->processes.count);
    for (size_t i = 0; i < result->processes.count; i++) {
        positions[i] = NONE;
        if (job != NONE && job_of(result, (int64_t)i) == job)
            *LIST_ADD(members) =
                (struct ranked){(uint64_t)MAX(result->processes.items[i].rank, 0), i};
    }
    LIST_SORT(members, list_compare_keys);
    struct map nodes = {0};
    LIST_EACH (member, members) {
        const struct result_process *stored = &result->processes.items[member->process];
        int64_t *node = map_at(&nodes, KEY(stored->node));
        *node = *node == NONE ? (int64_t)nodes.count - 1 : *node;
        positions[member->process] = (int64_t)profile->processes.count;
        struct talp_process *process = LIST_ADD(profile->processes);
        *process = (struct talp_process){.rank = (int)member->rank,
                                         .pid = (int)stored->pid,
                                         .node = (int)*node,
                                         .node_cpus =
                                             (int)result->nodes.items[stored->node].available_cpus};
        snprintf(process->host, sizeof process->host, "%s", result->nodes.items[stored->node].name);
        profile->ranks = (int)stored->world_size;
    }
    LIST_EACH (thread, result->threads)
        if (thread->role == ROLE_MAIN && thread->cpus && positions[thread->process] != NONE &&
            profile->processes.items)
            talp_set_cpus(&profile->processes.items[positions[thread->process]], thread->cpus);
    map_free(&nodes);
    free(members.items);
    return positions;
}

static struct process_times times_of(const struct result_process_time *time)
{
    return (struct process_times){
        .elapsed = (uint64_t)time->elapsed,
        .threads = (uint64_t)time->threads,
        .useful = (uint64_t)time->useful,
        .mpi = (uint64_t)time->mpi,
        .imbalance = (uint64_t)time->imbalance,
        .scheduling = (uint64_t)time->scheduling,
        .serial = (uint64_t)time->serial,
        .idle_during_mpi = (uint64_t)time->idle_during_mpi,
        .gpu = (uint64_t)time->gpu,
        .calls = {[SITE_MPI] = (uint64_t)time->mpi_calls,
                  [SITE_GPU] = (uint64_t)time->gpu_calls,
                  [SITE_PARALLEL] = (uint64_t)time->parallel_regions,
                  [SITE_TASK] = (uint64_t)time->tasks},
        .cycles = (uint64_t)MAX(time->cycles, 0),
        .instructions = (uint64_t)MAX(time->instructions, 0),
    };
}

static void add_samples(struct talp_profile *profile, const struct result *result,
                        const int64_t *positions)
{
    struct gpu_index index = gpu_index_of(result);
    LIST(struct gpu_use) all = {0};
    LIST_EACH (time, result->process_times) {
        if (positions[time->process] == NONE)
            continue;
        struct gpu_uses uses = gpu_uses_in(&index, time);
        for (size_t i = 0; i < uses.count; i++)
            *LIST_ADD(all) = uses.of[i];
        *LIST_ADD(profile->samples) = (struct talp_sample){result->regions.items[time->region].name,
                                                           (size_t)positions[time->process],
                                                           time->calls,
                                                           time->resets,
                                                           times_of(time),
                                                           NULL,
                                                           uses.count,
                                                           uses.interfaces};
    }
    const struct gpu_use *next = profile->owned = all.items;
    for (size_t i = 0; next && i < profile->samples.count;
         next += profile->samples.items[i++].gpu_count)
        profile->samples.items[i].gpus = next;
    gpu_index_free(&index);
}

/* As if by the barrier with which TALP ends Global. */
static void align_global(struct talp_profile *profile, const char *global)
{
    uint64_t longest = 0;
    LIST_EACH (sample, profile->samples)
        longest = sample->region == global ? MAX(longest, sample->times.elapsed) : longest;
    LIST_EACH (sample, profile->samples) {
        struct process_times *times = &sample->times;
        uint64_t wait = sample->region == global ? longest - times->elapsed : 0;
        times->elapsed += wait;
        times->mpi += wait;
        times->serial += wait * (MAX(times->threads, 1) - 1);
        times->idle_during_mpi += wait * (MAX(times->threads, 1) - 1);
    }
}

bool export_talp_check(const struct result *result, struct error *error)
{
    int64_t jobs = 0;
    LIST_EACH (process, result->processes)
        jobs += process->job == process - result->processes.items;
    if (jobs > 1)
        return fail(error,
                    "this result holds %ld jobs, and TALP's files hold one; give each job an "
                    "`eaves run` of its own",
                    jobs);
    if (result->runs.items->kind == RUN_COUNTED)
        say("counting perturbed these times, and TALP's files cannot say so");
    return !result->runs.items->unseen ||
           fail(error, "this result has no efficiencies, and TALP's files cannot say so; its "
                       "warnings view says why");
}

struct talp_profile export_talp(const struct result *result, unsigned options)
{
    const struct result_run *run = result->runs.items;
    struct talp_profile profile = {.options = options,
                                   .timestamp = run->started / SECOND + run->elapsed / SECOND,
                                   .is_cut_short = !run->complete};
    int64_t *positions = add_processes(&profile, result, largest_job(result));
    add_samples(&profile, result, positions);
    align_global(&profile, result->regions.items[GLOBAL_REGION].name);
    free(positions);
    return profile;
}
