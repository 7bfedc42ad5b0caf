/* Finds the processes that share the work of a run without MPI: a pool, the ranks of torchrun, the
 * stages of a pipeline, or programs that a script runs in turn. They make one job, the crew. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/profiles.h"
#include "merge/review.h"
#include "merge/workers.h"
#include "result/known_code.h"

/* Of the busiest process's; the parent of one with less supervises nothing. */
#define SOME_WORK 0.02
#define START_UP (20 * MILLISECOND)

static void add_times(const struct result *result, struct candidate *candidates)
{
    LIST_EACH (time, result->process_times) {
        struct candidate *candidate = &candidates[time->process];
        if (time->region != GLOBAL_REGION)
            continue;
        candidate->width = MAX(time->workers, 1);
        candidate->sleep = (double)time->cause[CAUSE_SLEEP] + (double)time->cause[CAUSE_LOCK];
        candidate->busy = (double)time->mpi + (double)time->gpu + (double)time->pool_gpu +
                          (double)time->imbalance + (double)time->scheduling - candidate->sleep;
        for (int cause = 0; cause < CAUSE_IDLE; cause++)
            candidate->busy += (double)time->cause[cause];
        candidate->is_brief = candidate->busy - (double)time->cause[CAUSE_NO_CORE] < START_UP;
    }
    LIST_EACH (thread, result->threads)
        candidates[thread->process].wake_ups += (double)thread->blockings;
}

static void mark_supervisors(const struct result *result, struct candidate *candidates)
{
    struct map by_pid = processes_by_pid(result);
    double most = 0;
    for (size_t id = 0; id < result->processes.count; id++)
        most = MAX(most, candidates[id].busy);
    for (int64_t id = 0; id < (int64_t)result->processes.count; id++) {
        for (int64_t at = id;
             !candidates[id].is_brief && candidates[id].busy >= SOME_WORK * most;) {
            const struct result_process *child = &result->processes.items[at];
            at = map_get(&by_pid, KEY(child->node, child->parent_pid));
            if (at == NONE || candidates[at].is_supervisor)
                break;
            candidates[at].is_supervisor = true;
        }
    }
    map_free(&by_pid);
}

static void add_families(const struct result *result, struct candidate *candidates)
{
    struct map families = {0};
    int64_t *process_of = NEW(int64_t, result->threads.count);
    LIST_EACH (thread, result->threads)
        process_of[thread - result->threads.items] = thread->process;
    struct profile *profiles = profiles_of(result, 0, 0, process_of, result->processes.count);
    LIST_EACH (process, result->processes) {
        int64_t id = process - result->processes.items;
        struct candidate *candidate = &candidates[id];
        int64_t *family = map_at(
            &families, TEXT_KEY(process->name, process->is_forked, candidate->is_supervisor));
        candidate->family = *family = *family == NONE ? id : *family;
        candidate->is_loose = !process->is_forked || process->fate == FATE_REPLACED;
        candidate->function = profiles[id].hottest;
        candidate->from = (double)process->started;
        candidate->to = candidate->from + (double)process->elapsed;
    }
    map_free(&families);
    free(profiles);
    free(process_of);
}

/* In a crew, the other end of a pipe or a socket is taken for another of its processes. */
static bool is_wait_for_others(const struct result *result, const struct result_sample *sample,
                               const struct candidate *candidate)
{
    return candidate->is_worker && sample->cause == CAUSE_SLEEP &&
           (candidate->only_polls || (code_context(result, sample->context) == sample->context &&
                                      !is_under_call(result, sample->context, "*sleep*")));
}

static void move_share(int64_t *sleep, int64_t *idle, const double slept[2])
{
    int64_t moved = slept[0] > 0 ? (int64_t)((double)*sleep * slept[1] / slept[0]) : 0;
    moved = MIN(moved, *sleep);
    *sleep -= moved;
    if (idle)
        *idle += moved;
}

/* For each thread and each process: all of its sleep, and the part that is a wait for the others.
 */
typedef double sleep_sums[2];

static void turn_waits_into_idling(struct result *result, const struct candidate *candidates)
{
    sleep_sums *of_thread = NEW(sleep_sums, result->threads.count);
    sleep_sums *of_process = NEW(sleep_sums, result->processes.count);
    LIST_EACH (sample, result->samples) {
        const struct result_thread *thread = &result->threads.items[sample->thread];
        int parts = sample->cause != CAUSE_SLEEP
                        ? 0
                        : 1 + is_wait_for_others(result, sample, &candidates[thread->process]);
        for (int part = 0; part < parts; part++) {
            of_thread[sample->thread][part] += (double)sample->wall;
            of_process[thread->process][part] +=
                thread->role == ROLE_OTHER ? 0 : (double)sample->wall;
        }
        sample->cause = parts == 2 ? CAUSE_IDLE : sample->cause;
    }
    LIST_EACH (bucket, result->timeline)
        move_share(&bucket->cause[CAUSE_SLEEP], &bucket->cause[CAUSE_IDLE],
                   of_thread[bucket->thread]);
    LIST_EACH (time, result->process_times)
        move_share(&time->cause[CAUSE_SLEEP], NULL, of_process[time->process]);
    free(of_thread);
    free(of_process);
}

static int64_t count_cpus(const struct result *result)
{
    int64_t cpus = 0;
    LIST_EACH (node, result->nodes)
        cpus += node->cpus > 0 ? node->cpus : node->available_cpus;
    return cpus;
}

/* The seats depend on the work, and not on waits that have yet to be told from sleep. */
static struct seating choose(const struct result *result, struct candidate *candidates)
{
    add_times(result, candidates);
    mark_supervisors(result, candidates);
    add_families(result, candidates);
    LIST_EACH (sample, result->samples) {
        const struct result_thread *thread = &result->threads.items[sample->thread];
        double *sleep = &candidates[thread->process].sleep;
        if (thread->role != ROLE_OTHER && result->processes.count > 1 &&
            is_wait_for_others(result, sample, &(struct candidate){.is_worker = true}))
            *sleep = MAX(*sleep - (double)sample->wall, 0);
    }
    return choose_workers(candidates, result->processes.count, count_cpus(result));
}

void review_crew(struct result *result, bool has_jobs)
{
    struct candidate *candidates = NEW(struct candidate, result->processes.count);
    struct seating seating = choose(result, candidates);
    int64_t members = 0, first = NONE;
    for (int64_t id = 0; id < (int64_t)result->processes.count; id++) {
        members += candidates[id].is_worker;
        if (candidates[id].is_worker &&
            (first == NONE || candidates[id].busy > candidates[first].busy))
            first = id;
    }
    if (!has_jobs || seating.side_by_side > 1) {
        for (size_t id = 0; id < result->processes.count; id++)
            result->processes.items[id].job = candidates[id].is_worker ? first : NONE;
        if (members > 1) {
            result->processes.items[first].crew_threads = seating.seats;
            turn_waits_into_idling(result, candidates);
            LIST_EACH (thread, result->threads)
                thread->supervises |=
                    candidates[thread->process].is_worker && !candidates[thread->process].has_seat;
        }
    }
    free(candidates);
}
