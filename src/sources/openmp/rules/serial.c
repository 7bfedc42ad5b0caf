/* OpenMP workers idle while the main thread computes alone. */
#include "analysis/conclusions.h"
#include "analysis/culprits.h"
#include "analysis/sites.h"
#include "base/text.h"
#include "sources/openmp/openmp.h"

static double serial_time(const struct analysis *analysis, const struct result_sample *sample,
                          const void *unused)
{
    (void)unused;
    return sample->state == STATE_USEFUL && sample_is_useful(sample) &&
                   !is_in_import(analysis, sample->context) &&
                   is_counted_thread(analysis->result, sample->thread)
               ? seconds(sample->cpu)
               : 0;
}

/* Idle time that serial code does not explain comes from teams smaller than the largest. */
static const struct site_row *longest_small_team(const struct analysis *analysis,
                                                 double longer_than)
{
    const struct region_row *region = analysis_region(analysis);
    LIST_EACH (site, sites_of(analysis)->openmp)
        if (site->threads != NONE && site->threads < region->threads / region->processes &&
            site->time_s > longer_than)
            return site;
    return NULL;
}

void rule_serial(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct region_row *region = analysis_region(analysis);
    double share = share_of(region->idle_in_serial_s, region->sums.capacity),
           gain = unexplained_gain(analysis, conclusions, share);
    if (!gain)
        return;
    struct culprit culprit = find_culprit(analysis, serial_time, NULL);
    const struct site_row *small = longest_small_team(analysis, culprit.score);
    struct finding finding = {
        .kind = &serial_kind,
        .detail = analysis_text(analysis, ": idle OpenMP workers cost %.0f%% of the threads' time",
                                100 * share),
        .place = small ? small->place : culprit.place,
        .evidence =
            "The workers idle between parallel regions, while the main thread is off the CPU.",
        .action = "Put this code in a parallel region, or use more ranks with fewer threads each.",
        .gain_s = gain,
    };
    if (small) {
        finding.evidence =
            analysis_text(analysis, "This region runs for %s with a team of only %ld.",
                          duration_text(analysis, small->mean_s), small->threads);
        finding.action = "Let it use all threads: check its if and num_threads clauses.";
    } else if (culprit.place.function) {
        if (culprit.place.file && text_ends_with(culprit.place.file, ".py"))
            finding.action =
                "Python runs this line on one thread: use more processes with fewer threads each.";
        finding.evidence =
            analysis_text(analysis, "The largest part runs on one thread for %s, in %s.",
                          duration_text(analysis, culprit.score / (double)region->processes),
                          culprit.place.function);
    }
    add_finding(conclusions, finding);
}
