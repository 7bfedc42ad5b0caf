/* A cgroup stops the run's threads whenever they have used their share of a period. */
#include "analysis/gains.h"
#include "sources/cpu/cpu.h"

const struct finding_kind cpu_quota_kind = {"cpu_quota", "a CPU quota"};

/* The kernel adds up the time for which each CPU was held back. */
static double time_held_back(const struct analysis *analysis, const struct result_node *node)
{
    double threads =
        (double)analysis_region(analysis)->threads / (double)MAX(run_of(analysis)->nodes, 1);
    return seconds(node->throttled) / CLAMP(threads, 1, (double)MAX(node->cpus, 1));
}

void rule_quota(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct result_node *worst = NULL;
    LIST_EACH (node, analysis->result->nodes)
        if (node->throttled_periods && (!worst || node->throttled > worst->throttled))
            worst = node;
    double share =
        worst ? share_of(time_held_back(analysis, worst), run_of(analysis)->elapsed_s) : 0;
    double gain = notable_gain(analysis, share), preempted = 0;
    LIST_EACH (thread, analysis->result->threads)
        preempted += seconds(thread->preempted);
    /* Another job in the same cgroup may be what is held back. */
    if (!worst || !gain || preempted < gain / 4)
        return;
    double cpus = worst->cpu_quota;
    conclusions->explained += share;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &cpu_quota_kind,
            .detail = analysis_text(analysis, ": the cgroup allows %.3g CPU%s", cpus,
                                    cpus == 1 ? "" : "s"),
            .place = find_culprit(analysis, useful_cpu, NULL).place,
            .evidence = analysis_text(
                analysis,
                "The kernel throttled the run in %ld of %ld periods, for %s in all, on %s.",
                worst->throttled_periods, worst->periods,
                duration_text(analysis, time_held_back(analysis, worst)), worst->name),
            .action = "Raise the limit (docker --cpus, a pod's limits.cpu, systemd's CPUQuota), or "
                      "run no more threads than it allows.",
            .gain_s = gain,
        });
}
