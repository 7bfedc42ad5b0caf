/* Workers sleep, or wait for something that is not part of the run's work. */
#include "analysis/gains.h"
#include "base/text.h"
#include "sources/blocking/blocking.h"

static const struct finding_kind off_cpu_kind = {"off_cpu", "time off the CPU"};

static const struct {
    const char *calls, *what, *action;
} sorts[] = {
    {"*@(sleep|pause)*", "as a sleep",
     "Remove or shorten the sleep. If it polls, wait for the event itself."},
    {"?(__|__GI_*_)@(wait?(4|id|pid)|system|?(_IO_new_)pclose)", "waiting for other programs",
     "Start them less often or side by side, or do their work in this program."},
    {"*@(pthread_|sem_|cnd_|syscall)*", "waiting for a helper thread",
     "Hand it the work earlier, so that this thread need not wait, or make the helper faster."},
    {"*", "waiting on a pipe or a socket",
     "Speed up the other end, ask for more at a time, or compute meanwhile."},
};

/* With one thread, nobody else of the run is waited for. A result without causes knows only that a
 * thread had slept before a sample. */
static double time_asleep(const struct analysis *analysis, const struct result_sample *sample,
                          const void *is_under)
{
    const struct region_row *region = analysis_region(analysis);
    bool is_alone = !region->is_crew && region->threads == region->processes &&
                    !analysis->result->threads.items[sample->thread].supervises;
    if (!state_is_useful(sample->state) || (is_under && !((const bool *)is_under)[sample->context]))
        return 0;
    if (!analysis->result->runs.items->has_causes)
        return seconds(sample->blocked);
    return sample->cause == CAUSE_SLEEP || (sample->cause == CAUSE_IDLE && is_alone)
               ? own_time_of(sample)
               : 0;
}

void rule_off_cpu(const struct analysis *analysis, struct conclusions *conclusions)
{
    struct cost cost = cost_of(analysis, time_asleep, NULL);
    /* Where all ranks sleep, and some longer, the difference is an imbalance like any other. */
    if (analysis->result->delays.count && cost.lone_rank == NONE) {
        cost.gain = notable_gain(
            analysis, share_of(fmin(cost.gain, cost.shared), analysis_region(analysis)->elapsed_s));
        cost.waiting = 0;
    }
    /* An old result cannot tell sleep from a wait for threads that work, or for counting. */
    if (!analysis->result->runs.items->has_causes)
        cost.gain = notable_gain(analysis, fmin(cost.gain / analysis_region(analysis)->elapsed_s,
                                                1 - run_of(analysis)->busy_cores));
    if (!cost.gain ||
        (!analysis->result->runs.items->has_causes && run_of(analysis)->times_perturbed))
        return;
    bool is_placed = analysis->result->runs.items->has_causes && cost.culprit.score > cost.time / 8;
    size_t sort = 0;
    while (is_placed && sort + 1 < LENGTH(sorts) &&
           find_culprit(analysis, time_asleep, contexts_under(analysis, sorts[sort].calls)).score <
               cost.culprit.score / 2)
        sort++;
    cost.culprit.place = is_placed ? cost.culprit.place : NOWHERE;
    add_cost(
        conclusions, &cost,
        (struct finding){
            .kind = &off_cpu_kind,
            .detail = analysis_text(analysis, ": %.0f%% of the time is spent blocked",
                                    percent_of_workers(analysis, cost.time)),
            .evidence =
                is_placed
                    ? analysis_text(analysis, "Of %s blocked in all, %s are here, %s.",
                                    duration_text(analysis, cost.time),
                                    duration_text(analysis, cost.culprit.score), sorts[sort].what)
                    : analysis_text(analysis,
                                    "Threads were blocked for %s, in no call that eaves times.",
                                    duration_text(analysis, cost.time)),
            .action = is_placed ? sorts[sort].action
                                : "`strace -f -c -w` names the system calls that take the time.",
        });
}
