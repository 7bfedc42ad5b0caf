/* Ranks wait for others: which have more to do, are slower, or whose turn it is. */
#include "analysis/conclusions.h"
#include "analysis/sites.h"
#include "base/text.h"
#include "passes/waits/rules/loads.h"
#include "passes/waits/waits.h"

/* In a pipeline the ranks that have had their turn wait too, and for as long. */
#define TURNS_SHARE 0.3
#define LEAST_EXPLAINED 0.125 /* of the waiting, for a function to be named */

static const struct finding_kind rank_imbalance_kind = {"rank_imbalance", "rank imbalance"};
static const struct finding_kind serialised_ranks_kind = {"serialised_ranks", "serialised ranks"};

/* The waiting that is put down to work of one sort. */
struct suspects {
    double time, in_turns, unnamed;
    const struct delay_row *main;
};

double waiting_in_turn(const struct analysis *analysis)
{
    const struct region_row *region = analysis_region(analysis);
    const struct pop_efficiency *efficiency = &region->efficiency;
    double waiting = 0;
    bool has_all = selects_all_ranks(analysis);
    if (isfinite(efficiency->mpi_transfer))
        return efficiency->mpi_transfer - efficiency->mpi_communication;
    LIST_EACH (delay, *delays_of(analysis))
        waiting += delay->is_transfer || !has_all ? 0 : delay->wait_s;
    double share = share_of(waiting, (double)region->processes * region->elapsed_s);
    return CLAMP(share - (efficiency->mpi_communication - efficiency->mpi_parallel), 0,
                 1 - efficiency->mpi_communication);
}

static bool has_own_finding(const struct conclusions *conclusions, const struct delay_row *delay)
{
    LIST_EACH (finding, conclusions->findings)
        if (delay->cause != CAUSE_COMPUTING && finding->explains_waits &&
            finding->place.function == delay->place.function)
            return true;
    return false;
}

/* "Ranks wait 41 s in MPI_Allreduce (solver.f90:88) because chemistry (chem.f90:210) " */
static const char *lead_of(const struct analysis *analysis, const struct delay_row *delay)
{
    struct place call = delay->call_place;
    bool is_spread = delay->at_call_s < 0.8 * delay->wait_s;
    call.function =
        call.file ? delay->call : analysis_text(analysis, "%s of %s", delay->call, call.function);
    return analysis_text(analysis, "Ranks wait %s%s in %s%s because %s",
                         duration_text(analysis, delay->wait_s), is_spread ? ", most" : "",
                         place_text(analysis, call), is_spread ? "," : "",
                         delay->place.function ? place_text(analysis, delay->place) : "some work");
}

static void find_turns(const struct analysis *analysis, struct conclusions *conclusions,
                       const struct delay_row *delay, double gain)
{
    add_finding(
        conclusions,
        (struct finding){
            .kind = &serialised_ranks_kind,
            .detail = ": each waits for another's result before it can work",
            .place = delay->place.function ? delay->place : delay->call_place,
            .evidence = analysis_text(analysis, "%s runs on one rank after another.",
                                      lead_of(analysis, delay)),
            .action = "Pass the results on in smaller pieces, so that the next rank starts sooner, "
                      "or let each rank do the part that needs no other's result first.",
            .gain_s = gain,
        });
}

static void blame_cores(const struct analysis *analysis, const struct loads *loads,
                        struct finding *finding)
{
    static const struct {
        const char *evidence, *action;
    } reasons[] = {
        [NO_MORE_INSTRUCTIONS] =
            {"without executing more instructions",
             "The cores or the memory there are slower. Run elsewhere, and check the binding."},
        [LATE_IN_ALL] = {"in every function alike, as on a slower core",
                         "Run on other cores or nodes. If the same ranks are late there too, they "
                         "have more of all the work; `eaves run --count` tells which it is."},
        [WITHOUT_CORE] = {"mostly by waiting for a core",
                          "Give each rank a core of its own, and look for other programs there."},
    };
    finding->detail =
        analysis_text(analysis, ": %s on %s %s slower than the rest", loads->slow_ranks,
                      loads->slow_nodes, loads->are_many ? "are" : "is");
    finding->evidence = analysis_text(analysis, "Outside MPI %s %.1f times as long, %s.",
                                      loads->are_many ? "they take" : "it takes", loads->ratio,
                                      reasons[loads->reason].evidence);
    finding->action = reasons[loads->reason].action;
    finding->place = loads->reason == WITHOUT_CORE ? finding->place : loads->culprit.place;
}

/* Without a log, or where it names no function. */
static void blame_from_samples(const struct analysis *analysis, const struct loads *loads,
                               struct finding *finding)
{
    bool is_explained = loads->culprit.score > (loads->highest - loads->mean) * LEAST_EXPLAINED;
    finding->place = is_explained || !sites_of(analysis)->mpi.count
                         ? loads->culprit.place
                         : sites_of(analysis)->mpi.items->place;
    finding->evidence = analysis_text(
        analysis, "Outside MPI the busiest rank spends %s and the mean is %s. %s.",
        duration_text(analysis, loads->highest), duration_text(analysis, loads->mean),
        is_explained ? analysis_text(analysis, "It takes %s longer than the rest in %s",
                                     duration_text(analysis, loads->culprit.score),
                                     loads->culprit.place.function)
                     : "No one function's CPU time explains it");
    if (!is_explained)
        finding->action =
            "Compare the ranks with --rank N, and look for I/O or sleep in the causes view.";
}

static void blame_fixed_ranks(const struct analysis *analysis, const struct delay_row *delay,
                              struct finding *finding)
{
    const struct pop_efficiency *efficiency = &analysis_region(analysis)->efficiency;
    struct loads loads = compare_ranks(analysis);
    finding->detail = analysis_text(analysis, ": %s %s more work than the rest", loads.slow_ranks,
                                    loads.are_many ? "have" : "has");
    finding->action =
        efficiency->mpi_load_balance_out < efficiency->mpi_load_balance_in &&
                run_of(analysis)->ranks > run_of(analysis)->nodes
            ? "Whole nodes differ: divide this work evenly, or spread the heavy ranks over the "
              "nodes."
            : "Divide this work evenly among the ranks, or rebalance it as the run goes.";
    if (delay)
        finding->evidence =
            analysis_text(analysis, "%s takes longer there.", lead_of(analysis, delay));
    else
        blame_from_samples(analysis, &loads, finding);
    if (loads.reason != MORE_WORK)
        blame_cores(analysis, &loads, finding);
}

static void blame_changing_ranks(const struct analysis *analysis, const struct delay_row *delay,
                                 struct finding *finding)
{
    finding->detail = ": the late rank changes from step to step";
    if (!delay) {
        finding->evidence = "Over the whole run the ranks have about the same work. No one "
                            "function explains their differences in each step, or too few samples "
                            "fell in the logged calls.";
        finding->action =
            "Synchronise less often, so that chance delays even out. A longer run with a "
            "larger --log-size may name the function.";
        return;
    }
    bool lacks_core = delay->cause == CAUSE_NO_CORE;
    finding->evidence =
        analysis_text(analysis, "%s %s on some ranks; which ranks changes from step to step.",
                      lead_of(analysis, delay), lacks_core ? "waits for a core" : "takes longer");
    finding->action =
        lacks_core ? "Give each rank a core of its own, and look for other programs on these nodes."
                   : "Even out this work within each step, or synchronise less often so that the "
                     "differences cancel.";
}

/* The waits before a turn and those after it are known to belong together by their function. With
 * few samples only one of the two may name it. */
static void add_waits_after_turns(struct suspects *turns, struct suspects *uneven)
{
    if (!turns->main)
        return;
    double missing = fmax(2 * turns->in_turns - turns->time, 0);
    double found = fmin(missing, turns->main->place.function ? uneven->unnamed : uneven->time);
    turns->time += found;
    uneven->time -= found;
}

void rule_waiting_ranks(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct pop_efficiency *efficiency = &analysis_region(analysis)->efficiency;
    double fixed = efficiency->mpi_communication - efficiency->mpi_parallel,
           changing = waiting_in_turn(analysis);
    struct suspects turns = {0}, uneven = {0};
    bool has_all = selects_all_ranks(analysis);
    if (!unexplained_gain(analysis, conclusions, fixed + changing))
        return;
    LIST_EACH (delay, *delays_of(analysis)) {
        if (delay->is_transfer || !has_all || has_own_finding(conclusions, delay))
            continue;
        struct suspects *sort =
            delay->turns_s >= TURNS_SHARE * delay->wait_s && changing > fixed / 2 ? &turns
                                                                                  : &uneven;
        sort->time += delay->wait_s;
        sort->in_turns += delay->turns_s;
        sort->unnamed += delay->place.function ? 0 : delay->wait_s;
        sort->main = sort->main || (sort == &uneven && !delay->place.function) ? sort->main : delay;
    }
    add_waits_after_turns(&turns, &uneven);
    double loss = fixed + changing - conclusions->explained;
    double of_turns =
        turns.main ? fmin(loss * turns.time / (turns.time + uneven.time), changing) : 0;
    if (turns.main && notable_gain(analysis, of_turns))
        find_turns(analysis, conclusions, turns.main, notable_gain(analysis, of_turns));
    const struct delay_row *delay =
        uneven.main && uneven.main->wait_s >= LEAST_EXPLAINED * uneven.time ? uneven.main : NULL;
    struct finding finding = {&rank_imbalance_kind, .place = delay ? delay->place : NOWHERE,
                              .gain_s = notable_gain(analysis, loss - of_turns)};
    if (!finding.gain_s)
        return;
    (fixed >= changing - of_turns ? blame_fixed_ranks : blame_changing_ranks)(analysis, delay,
                                                                              &finding);
    add_finding(conclusions, finding);
}
