/* Some ranks compute for longer than the others, which wait for them. */
#include <stdlib.h>

#include "analysis/conclusions.h"
#include "analysis/culprits.h"
#include "analysis/processes.h"
#include "analysis/sites.h"
#include "base/text.h"
#include "sources/mpi/mpi.h"

#define LONGEST_RANK_LIST 24

static const struct finding_kind rank_imbalance_kind = {"rank_imbalance", "rank imbalance"};

struct loads {
    double mean, highest;
    double *factor; /* by process: what turns its time into "slow ranks' mean, less the others'" */
    LIST(int64_t) slow_ranks;
};

static struct loads compare_ranks(const struct analysis *analysis)
{
    struct loads loads = {.factor = NEW(double, analysis->result->processes.count)};
    double ranks = 0;
    LIST_EACH (process, *processes_of(analysis)) {
        if (process->rank != NONE) {
            loads.mean += process->outside_mpi_s;
            loads.highest = fmax(loads.highest, process->outside_mpi_s);
            ranks++;
        }
    }
    loads.mean /= ranks;
    double threshold = (loads.mean + loads.highest) / 2;
    const struct result *result = analysis->result;
    double slow = 0; /* Those in a pool cannot be told from its other ranks. */
    LIST_EACH (process, *processes_of(analysis)) {
        if (process->rank != NONE && process->outside_mpi_s > threshold) {
            *LIST_ADD(loads.slow_ranks) = process->rank;
            slow += result->processes.items[process->id].pool == NONE;
        }
    }
    LIST_EACH (process, *processes_of(analysis)) {
        int64_t pool = result->processes.items[process->id].pool;
        if (process->rank != NONE)
            loads.factor[pool == NONE ? process->id : result->pools.items[pool].process] =
                (pool == NONE && process->outside_mpi_s > threshold ? 1 / slow
                                                                    : -1 / (ranks - slow)) /
                (double)MAX(process->threads, 1);
    }
    return loads;
}

static double excess_of(const struct analysis *analysis, const struct result_sample *sample,
                        const void *factors)
{
    double factor =
        ((const double *)factors)[analysis->result->threads.items[sample->thread].process];
    return sample_is_useful(sample) ? factor * seconds(sample->cpu) : 0;
}

static const char *name_ranks(const struct analysis *analysis, const struct loads *loads)
{
    size_t count = loads->slow_ranks.count;
    const char *list = analysis_keep(analysis, text_ranges(loads->slow_ranks.items, count));
    if (count && text_width(list) > LONGEST_RANK_LIST)
        return analysis_text(analysis, "%zu ranks, such as %ld, have", count,
                             loads->slow_ranks.items[0]);
    return analysis_text(analysis, count == 1 ? "rank %s has" : "ranks %s have", list);
}

void rule_rank_imbalance(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct pop_efficiency *efficiency = &analysis_region(analysis)->efficiency;
    double gain = unexplained_gain(analysis, conclusions,
                                   efficiency->mpi_communication - efficiency->mpi_parallel);
    if (!gain)
        return;
    struct loads loads = compare_ranks(analysis);
    struct culprit culprit = find_culprit(analysis, excess_of, loads.factor);
    bool is_explained = culprit.score > (loads.highest - loads.mean) / 8;
    bool between_nodes = efficiency->mpi_load_balance_out < efficiency->mpi_load_balance_in &&
                         run_of(analysis)->ranks > run_of(analysis)->nodes;
    const char *cause =
        is_explained ? analysis_text(analysis, "It takes %s longer than the rest in %s",
                                     duration_text(analysis, culprit.score), culprit.place.function)
                     : "No one function's CPU time explains it";
    add_finding(
        conclusions,
        (struct finding){
            .kind = &rank_imbalance_kind,
            .detail = analysis_text(analysis, ": %s more work than the rest",
                                    name_ranks(analysis, &loads)),
            .place = is_explained || !sites_of(analysis)->mpi.count
                         ? culprit.place
                         : sites_of(analysis)->mpi.items->place,
            .evidence = analysis_text(
                analysis, "Outside MPI the busiest rank spends %s and the mean is %s. %s.",
                duration_text(analysis, loads.highest), duration_text(analysis, loads.mean), cause),
            .action =
                between_nodes
                    ? "Whole nodes differ: spread the heavy ranks over the nodes, or look "
                      "for a slow node."
                : is_explained
                    ? "Divide this work evenly among the ranks, or rebalance it as the run goes."
                    : "Compare the ranks with --rank N, and look for I/O or sleep in the causes "
                      "view.",
            .gain_s = gain,
        });
    free(loads.slow_ranks.items);
    free(loads.factor);
}
