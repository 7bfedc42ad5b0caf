/* Hangs: ranks that wait for each other, or for one that does not come. */
#include <signal.h>
#include <stdlib.h>

#include "analysis/conclusions.h"
#include "analysis/places.h"
#include "merge/review.h"
#include "model/schema.h"
#include "passes/hangs/hangs.h"

/* clang-format off */
#define ROW struct result_stall
STORED_TABLE(stalls, SCOPE_RUN, FIELDS(
    FIELD(job, KEY), FIELD(rank, KEY), ONE_OF(standing, STANDING_COUNT, SAME),
    REFERENCE(site, sites, SAME, OPTIONAL), REFERENCE(context, contexts, SAME, OPTIONAL),
    FIELD(length, SAME), FIELD(awaited, SAME, OPTIONAL), FLAG_FIELD(takes_any, SAME),
    ONE_OF(outlook, OUTLOOK_COUNT, SAME)));
#undef ROW
/* clang-format on */

static const struct finding_kind hang_kind = {"hang", "hang"};

static bool is_fault(int64_t signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT;
}

/* The others then wait until the launcher ends them, which is no hang. A launcher passes a rank's
 * signal on in its own exit code. */
static bool has_crashed(const struct result *result)
{
    LIST_EACH (process, result->processes)
        if (process->rank != NONE &&
            (process->fate == FATE_ABORTED || is_fault(process->signal) || process->exit_code > 0))
            return true;
    return is_fault(result->runs.items->exit_code % 128);
}

static void review(const struct review *review, void *own)
{
    struct result *result = review->result;
    party_list *parties = own;
    LIST_EACH (party, *parties) {
        party->row.job = result->processes.items[party->process].job;
        party->row.context = party->row.standing == STANDING_OUTSIDE
                                 ? result->processes.items[party->process].last_context
                                 : NONE;
    }
    judge_parties(parties, result,
                  has_crashed(result) || result->runs.items->unseen & (UNSEEN_MPI | UNSEEN_TIES));
}

static void find_hang(const struct analysis *analysis, struct hang *hang)
{
    *hang = hang_of(analysis->result);
    LIST_EACH (text, hang->texts)
        analysis_own(analysis, *text);
    analysis_own(analysis, hang->texts.items);
    analysis_own(analysis, hang->groups.items);
}
const struct hang *hang_in(const struct analysis *analysis);
ANALYSIS_PART(struct hang, hang_in, find_hang)

/* The time of a long hang is in every other figure. */
static void rule_hang(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct hang *hang = hang_in(analysis);
    if (!hang->summary)
        return;
    size_t kept = 0;
    LIST_EACH (finding, conclusions->findings)
        if ((finding->is_urgent && finding->headline) ||
            hang->length_s < NOTABLE_SHARE / 2 * analysis_region(analysis)->elapsed_s)
            conclusions->findings.items[kept++] = *finding;
    conclusions->findings.count = kept;
    const struct result_site *site =
        hang->first->site == NONE ? NULL : &analysis->result->sites.items[hang->first->site];
    add_finding(conclusions,
                (struct finding){
                    .kind = &hang_kind,
                    .detail = analysis_text(analysis, ", %s", hang->summary),
                    .place = site ? site_place(analysis->result, site) : NOWHERE,
                    .evidence = hang->chain,
                    .action = hang->action,
                    .gain_s = hang->length_s,
                    .headline = analysis_text(
                        analysis, "%s.", analysis_keep(analysis, text_capitalised(hang->summary))),
                    .is_urgent = true,
                });
}

static struct table whereabouts_table(const struct analysis *analysis)
{
    return hang_table(hang_in(analysis));
}

static const struct view whereabouts_view = {
    "whereabouts", "the ranks of a running or killed job, grouped by where they are",
    .build = whereabouts_table};

const struct source hangs_pass = {
    .merge_size = sizeof(party_list),
    .fold = fold_party,
    .review = review,
    .rules = RULES({rule_hang, BEARS_ALL}),
    .views = VIEWS(&whereabouts_view),
};
