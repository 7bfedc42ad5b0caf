/* Threads wait for a core, because there are too many or because they are pinned together. */
#include <stdlib.h>

#include "analysis/conclusions.h"
#include "analysis/culprits.h"
#include "base/text.h"
#include "sources/cpu/cpu.h"

/* Demand counts as too high above this many runnable threads per CPU. */
#define CROWDED 1.15

static const struct finding_kind pinning_kind = {"pinning", "bad pinning"};
static const struct finding_kind oversubscription_kind = {"oversubscription", "oversubscription"};

/* The threads of one node that have the same CPUs. */
struct group {
    const char *cpus;
    int64_t node;
    double cpu, preempted;
    double busy_time, from, to; /* of the threads that mostly wanted to run, after MPI's start */
};
typedef LIST(struct group) group_list;

static double count_cpus(const char *list)
{
    id_list cpus = {0};
    text_read_ranges(list, &cpus);
    free(cpus.items);
    return fmax((double)cpus.count, 1);
}

static void add_thread(struct group *group, const struct result_thread *thread,
                       const struct result_process *process)
{
    double from = seconds(process->started) + fmax(seconds(process->startup), 0);
    double to = seconds(process->started) + seconds(process->elapsed);
    group->cpu += seconds(thread->cpu);
    group->preempted += seconds(thread->preempted);
    if (seconds(thread->cpu) + seconds(thread->preempted) > (to - from) / 4) {
        group->busy_time += to - from;
        group->from = fmin(group->from, from);
        group->to = fmax(group->to, to);
    }
}

/* On average while `during` was busy, so that brief helpers and jobs in turn do not add up. */
static int64_t busy_threads(const struct group *group, const struct group *during)
{
    double span = fmax(group->to, during->to) - fmin(group->from, during->from);
    return span > 0 ? lround(group->busy_time / span) : 0;
}

static group_list group_threads(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    group_list groups = {0};
    struct map known = {0};
    LIST_EACH (thread, result->threads) {
        const struct result_process *process = &result->processes.items[thread->process];
        if (!thread->cpus)
            continue;
        add_thread(LIST_AT(groups, &known, TEXT_KEY(thread->cpus, process->node),
                           {.cpus = thread->cpus, .node = process->node, .from = INFINITY}),
                   thread, process);
    }
    map_free(&known);
    return groups;
}

/* Preemption alone may be another job's doing. This run is to blame only if its own threads want
 * more CPUs than they have. */
static bool is_crowded(const struct group *group)
{
    double cpus = count_cpus(group->cpus);
    return (double)busy_threads(group, group) > cpus &&
           group->cpu + group->preempted > CROWDED * cpus * (group->to - group->from);
}

static void blame(const struct analysis *analysis, struct conclusions *conclusions,
                  const group_list *groups, const struct group *worst, double gain)
{
    const struct result_node *node = &analysis->result->nodes.items[worst->node];
    int64_t node_threads = 0;
    LIST_EACH (group, *groups)
        node_threads += group->node == worst->node ? busy_threads(group, worst) : 0;
    bool would_fit = node_threads <= node->available_cpus;
    add_finding(
        conclusions,
        (struct finding){
            .kind = would_fit ? &pinning_kind : &oversubscription_kind,
            .detail = would_fit
                          ? analysis_text(analysis,
                                          ": %ld busy threads share CPU %s while others are free",
                                          busy_threads(worst, worst), worst->cpus)
                          : analysis_text(analysis, ": %ld busy threads on a node with %ld CPUs",
                                          node_threads, node->available_cpus),
            .place = find_culprit(analysis, useful_cpu, NULL).place,
            .evidence = analysis_text(analysis,
                                      "Over the whole run, the threads on CPU %s of %s ran for %s "
                                      "and waited %s for a core.",
                                      worst->cpus, node->name, duration_text(analysis, worst->cpu),
                                      duration_text(analysis, worst->preempted)),
            .action = would_fit
                          ? "Give each thread a core: mpirun --map-by slot:PE=N, srun -c N, or "
                            "OMP_PLACES=cores."
                          : "Use more cores, or fewer ranks or threads (OMP_NUM_THREADS, "
                            "OPENBLAS_NUM_THREADS).",
            .gain_s = gain,
        });
}

/* Also in the region itself, where that is known. */
static bool lacks_cores(const struct analysis *analysis)
{
    const struct region_row *region = analysis_region(analysis);
    return !(region->causes[CAUSE_NO_CORE] < NOTABLE_SHARE / 2 * region->sums.useful);
}

/* Ranks that spin in MPI while the others sleep lose nothing without a core. Else NAN. */
static double most_by_cores(const struct analysis *analysis)
{
    const struct region_row *region = analysis_region(analysis);
    double unhindered = 1 - share_of(region->causes[CAUSE_NO_CORE], region->sums.useful);
    double asleep = share_of(region->causes[CAUSE_SLEEP], region->sums.useful);
    return region->threads == region->processes && asleep > 0.5
               ? 1 - region->efficiency.mpi_transfer * unhindered
               : NAN;
}

void rule_placement(const struct analysis *analysis, struct conclusions *conclusions)
{
    if (has_finding(conclusions, &cpu_quota_kind))
        return;
    group_list groups = group_threads(analysis);
    const struct group *worst = NULL;
    double runnable = 0, preempted = 0;
    LIST_EACH (group, groups)
        if (is_crowded(group) && (!worst || group->preempted > worst->preempted))
            worst = group;
    /* While a job starts, its launcher and its helpers compete with it. */
    LIST_EACH (thread, analysis->result->threads) {
        if (is_counted_thread(analysis->result, thread - analysis->result->threads.items)) {
            runnable += seconds(thread->cpu) + seconds(thread->preempted);
            preempted += seconds(thread->preempted);
        }
    }
    double gain =
        worst ? notable_gain(analysis, fmin(worst->preempted / (worst->cpu + worst->preempted),
                                            most_by_cores(analysis)))
              : 0;
    if (worst && gain)
        blame(analysis, conclusions, &groups, worst, gain);
    else if (notable_gain(analysis, share_of(preempted, runnable)) && lacks_cores(analysis))
        add_warning(
            conclusions, "preempted",
            analysis_text(
                analysis,
                "Threads waited for a core for %.0f%% of the time that they could have run. "
                "Other work on the node may have disturbed these figures.",
                100 * preempted / runnable));
    free(groups.items);
}
