/* Inside parallel regions, some threads wait for others. */
#include "analysis/conclusions.h"
#include "analysis/sites.h"
#include "sources/openmp/openmp.h"

/* The tasks that take the most time, if they are most of the region's work. */
static const struct site_row *main_tasks(const struct analysis *analysis,
                                         const struct site_row *region)
{
    const struct site_row *longest = NULL;
    double time = 0;
    LIST_EACH (site, sites_of(analysis)->openmp) {
        time += site->threads == NONE ? site->time_s : 0;
        longest = site->threads == NONE && !longest ? site : longest;
    }
    return 2 * time > region->time_s * (double)region->threads - region->imbalance_s -
                          region->scheduling_s
               ? longest
               : NULL;
}

void rule_thread_imbalance(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct pop_sums *sums = &analysis_region(analysis)->sums;
    double share = share_of(sums->imbalance, sums->capacity),
           gain = unexplained_gain(analysis, conclusions, share);
    if (!gain || has_finding(conclusions, &fine_tasks_kind))
        return;
    const struct site_row *worst = NULL;
    LIST_EACH (site, sites_of(analysis)->openmp)
        if (site->threads != NONE && (!worst || site->imbalance_s > worst->imbalance_s))
            worst = site;
    if (!worst)
        return;
    const struct site_row *tasks = main_tasks(analysis, worst);
    /* A region that was still open at the end has no figures of its own. */
    bool has_ended = worst->imbalance_s > 0;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &thread_imbalance_kind,
            .detail = analysis_text(
                analysis, ": waiting for slower threads costs %.0f%% of the threads' time",
                100 * share),
            .place = tasks ? tasks->place : worst->place,
            .evidence =
                has_ended
                    ? analysis_text(
                          analysis,
                          "This region runs for %s, in which its %ld threads wait for %s in all.",
                          duration_text(analysis, worst->mean_s), worst->threads,
                          duration_text(analysis, worst->imbalance_s / (double)worst->ranks))
                    : analysis_text(analysis,
                                    "Threads had waited for %s when the run ended inside a region.",
                                    duration_text(analysis, sums->imbalance)),
            .action =
                tasks
                    ? "Split the longest tasks, so that each thread gets several of like size, and "
                      "create those first."
                    : "Give the threads equal work, or use schedule(dynamic) or schedule(guided).",
            .gain_s = gain,
        });
}
