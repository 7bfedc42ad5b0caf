/* Workers wait for a lock. The place to act is where it is held. */
#include <string.h>

#include "analysis/gains.h"
#include "sources/locks/locks.h"

#define BRIEF_WAIT 20e-6

static const struct finding_kind lock_contention_kind = {"lock_contention", "lock contention"};

/* The sum of the rows of the holder with the most; it has the names of the longest. A row with no
 * holder goes by its waiter. */
static struct lock_row worst_holder(const struct analysis *analysis)
{
    lock_list sums = {0};
    struct map known = {0};
    struct lock_row worst = {.holder = NOWHERE, .kind = ""};
    LIST_EACH (row, *locks_of(analysis)) {
        struct place place = row->holder.function ? row->holder : row->place;
        struct lock_row *sum = LIST_AT(sums, &known, KEY((intptr_t)place.function),
                                       {row->place, row->holder, row->kind, .lock = row->lock});
        sum->waits = add_counts(sum->waits, row->waits);
        sum->wait_s += row->wait_s;
        worst = sum->wait_s > worst.wait_s ? *sum : worst;
    }
    map_free(&known);
    analysis_own(analysis, sums.items);
    return worst;
}

static const char *remedy_for(const struct lock_row *row)
{
    if (!strcmp(row->kind, GIL_KIND))
        return "Python runs one thread at a time: use processes, or calls that release the GIL.";
    if (!strcmp(row->kind, "ordered section"))
        return "Keep only what must be in order inside `ordered`, or store the results and use "
               "them after the loop.";
    if (row->wait_s / (double)row->waits < BRIEF_WAIT)
        return "Let each thread gather its own part and combine them once, as a reduction does.";
    return "Do the work before taking the lock and hold it only for the update, or give each "
           "thread its own data.";
}

void rule_lock_contention(const struct analysis *analysis, struct conclusions *conclusions)
{
    struct cost cost = cost_of(analysis, time_of_cause, &(enum cause){CAUSE_LOCK});
    cost.gain = notable_gain(analysis, fmin(cost.gain, most_gain_by_balance(analysis)) /
                                           analysis_region(analysis)->elapsed_s);
    if (!cost.gain)
        return;
    struct lock_row worst = worst_holder(analysis);
    struct finding finding = {
        .kind = &lock_contention_kind,
        .detail = analysis_text(analysis, ": waiting costs %.0f%% of the threads' time",
                                percent_of_workers(analysis, cost.time)),
        .evidence = analysis_text(
            analysis, "Threads spin here for %s, on a lock whose holder eaves does not see.",
            duration_text(analysis, cost.culprit.score)),
        .action = "Hold the lock for less time, or give each thread its own data."};
    if (worst.wait_s > cost.time / 8) {
        finding.place = worst.holder.function ? worst.holder : worst.place;
        finding.evidence = analysis_text(
            analysis, "Threads wait %ld time%s, for %s in all, %s the %s%s%s.", worst.waits,
            worst.waits == 1 ? "" : "s", duration_text(analysis, worst.wait_s),
            worst.holder.function ? "while this code holds" : "here, for", worst.kind,
            worst.lock ? " " : "", worst.lock ? worst.lock : "");
        finding.action = remedy_for(&worst);
        /* The bytecode that holds it always has the larger gain, but threads were the user's plan.
         */
        finding.is_urgent = !strcmp(worst.kind, GIL_KIND) &&
                            cost.time > analysis_region(analysis)->causes[CAUSE_COMPUTING] / 4;
    }
    add_cost(conclusions, &cost, finding);
}
