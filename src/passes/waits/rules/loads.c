#include "passes/waits/rules/loads.h"

#include <stdlib.h>

#include "analysis/gains.h"
#include "analysis/processes.h"
#include "base/text.h"

#define LONGEST_RANK_LIST 24
#define SLOWEST_CORE 2.5 /* times as slow as another; beyond that it is the work */
#define SAME_MEMORY 1.1  /* times the others' peak, at most; a rank with more has more data */
#define MAIN_SHARE 0.1   /* of a rank's time, for a function to tell anything */

/* By process: what turns its time into the slow ranks' mean, or if negative the others'. */
struct sides {
    double *factor;
    id_list slow_ranks, slow_nodes;
    double time[2], instructions[2], memory[2]; /* means: of the others, and of the slow ones */
};

static double instructions_of(const struct process_row *process)
{
    return process->work.instructions > 0 && process->work.is_whole
               ? (double)process->work.instructions
           : process->instructions > 0 ? (double)process->instructions
                                       : NAN;
}

/* Those in a pool cannot be told from its other ranks. */
static struct sides take_sides(const struct analysis *analysis, double threshold)
{
    const struct result *result = analysis->result;
    struct sides sides = {.factor = NEW(double, result->processes.count)};
    double counts[2] = {0};
    LIST_EACH (process, *processes_of(analysis))
        if (process->rank != NONE)
            counts[process->outside_mpi_s > threshold &&
                   result->processes.items[process->id].pool == NONE]++;
    LIST_EACH (process, *processes_of(analysis)) {
        const struct result_process *stored = &result->processes.items[process->id];
        bool is_slow = process->outside_mpi_s > threshold && stored->pool == NONE;
        if (process->rank == NONE)
            continue;
        if (process->outside_mpi_s > threshold) {
            *LIST_ADD(sides.slow_ranks) = process->rank;
            *LIST_ADD(sides.slow_nodes) = stored->node;
        }
        sides.factor[stored->pool == NONE ? process->id
                                          : result->pools.items[stored->pool].process] =
            (is_slow ? 1 : -1) / counts[is_slow] / (double)MAX(process->threads, 1);
        sides.time[is_slow] += process->outside_mpi_s / counts[is_slow];
        sides.memory[is_slow] += (double)MAX(process->peak_memory, 0) / counts[is_slow];
        sides.instructions[is_slow] += instructions_of(process) / counts[is_slow];
    }
    return sides;
}

static double factor_of(const struct analysis *analysis, const struct result_sample *sample,
                        const double *factors)
{
    return factors[analysis->result->threads.items[sample->thread].process];
}

static double excess_of(const struct analysis *analysis, const struct result_sample *sample,
                        const void *factors)
{
    bool is_asleep =
        sample->cause == CAUSE_SLEEP && is_counted_thread(analysis->result, sample->thread);
    return sample_is_useful(sample) ? factor_of(analysis, sample, factors) *
                                          seconds(is_asleep ? sample->wall : sample->cpu)
                                    : 0;
}

/* A slower core stretches every function. More of one kind of work does not. */
static int find_reason(const struct analysis *analysis, const struct sides *sides)
{
    const struct result *result = analysis->result;
    double(*times)[2] = memory_new(result->functions.count, sizeof *times), all[2] = {0},
    no_core = 0;
    LIST_EACH (sample, result->samples) {
        double factor = factor_of(analysis, sample, sides->factor);
        if (!sample_is_useful(sample) || !is_in_focus(analysis, sample->region_set))
            continue;
        no_core += factor * seconds(sample->no_core);
        times[result->contexts.items[sample->context].function][factor > 0] +=
            fabs(factor) * seconds(sample->cpu);
        all[factor > 0] += fabs(factor) * seconds(sample->cpu);
    }
    double excess = sides->time[1] - sides->time[0], more = share_of(all[1], all[0]) - 1;
    int alike = 0, unlike = 0;
    for (size_t i = 0; i < result->functions.count; i++) {
        double own = share_of(times[i][1], times[i][0]) - 1;
        if (times[i][0] >= MAIN_SHARE * all[0] || times[i][1] >= MAIN_SHARE * all[1])
            *(own > more / 3 && own < 2 * more ? &alike : &unlike) += 1;
    }
    free(times);
    if (no_core > excess / 2)
        return WITHOUT_CORE;
    if (all[1] - all[0] < excess / 2)
        return MORE_WORK;
    if (isfinite(sides->instructions[0] + sides->instructions[1]))
        return sides->instructions[1] / sides->instructions[0] - 1 < more / 4 ? NO_MORE_INSTRUCTIONS
                                                                              : MORE_WORK;
    if (sides->memory[1] > SAME_MEMORY * sides->memory[0])
        return MORE_WORK;
    return alike >= 2 && !unlike && more < SLOWEST_CORE - 1 ? LATE_IN_ALL : MORE_WORK;
}

static const char *name_ranks(const struct analysis *analysis, const id_list *ranks)
{
    const char *list = analysis_keep(analysis, text_ranges(ranks->items, ranks->count));
    if (ranks->count && text_width(list) > LONGEST_RANK_LIST)
        return analysis_text(analysis, "%zu ranks, such as %ld,", ranks->count, ranks->items[0]);
    return analysis_text(analysis, "rank%s %s", text_plural((int64_t)ranks->count), list);
}

static const char *name_nodes(const struct analysis *analysis, id_list *nodes)
{
    size_t others = 0;
    LIST_SORT(*nodes, list_compare_keys);
    for (size_t i = 1; i < nodes->count; i++)
        others += nodes->items[i] != nodes->items[i - 1];
    const char *first = nodes->count ? analysis->result->nodes.items[nodes->items[0]].name : "";
    return others ? analysis_text(analysis, "node %s and %zu more", first, others)
                  : analysis_text(analysis, "node %s", first);
}

struct loads compare_ranks(const struct analysis *analysis)
{
    struct loads loads = {0};
    double ranks = 0;
    LIST_EACH (process, *processes_of(analysis)) {
        if (process->rank != NONE) {
            loads.mean += process->outside_mpi_s;
            loads.highest = fmax(loads.highest, process->outside_mpi_s);
            ranks++;
        }
    }
    loads.mean /= ranks;
    struct sides sides = take_sides(analysis, (loads.mean + loads.highest) / 2);
    loads.slow_ranks = name_ranks(analysis, &sides.slow_ranks);
    loads.slow_nodes = name_nodes(analysis, &sides.slow_nodes);
    loads.are_many = sides.slow_ranks.count != 1;
    loads.culprit = find_culprit(analysis, excess_of, sides.factor);
    loads.ratio = share_of(sides.time[1], sides.time[0]);
    loads.reason = sides.time[1] > 0 ? find_reason(analysis, &sides) : MORE_WORK;
    free(sides.factor);
    free(sides.slow_ranks.items);
    free(sides.slow_nodes.items);
    return loads;
}
