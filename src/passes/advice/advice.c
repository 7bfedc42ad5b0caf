/* Runs the rules over the hot loops, and ranks their verdicts by what the whole program gains. */
#include <string.h>

#include "analysis/conclusions.h"
#include "base/text.h"
#include "passes/advice/advice.h"
#include "passes/advice/dependences.h"
#include "passes/advice/offload.h"
#include "passes/advice/phases.h"
#include "passes/advice/rules.h"
#include "passes/advice/safety.h"

#define RANGE 1.48 /* the estimate of a speed-up, over and times this, holds most real ones */

/* One that has no name is never a finding. */
static const struct finding_kind verdicts[VERDICT_COUNT + 1] = {
    {"vectorize", "a loop that could be vectorized"},
    {"thread", "a loop that could use the idle cores"},
    {"offload", NULL},
    {"improve_locality", "a loop that misses the cache"},
    {"leave", NULL},
};

static const char *short_name_of(const struct analysis *analysis, const struct loop_row *row)
{
    struct place place = row->place;
    return place.file && place.line != NONE
               ? analysis_text(analysis, "%s %s:%ld", place.function, path_base(place.file),
                               place.line)
               : analysis_text(analysis, "%s at 0x%lx", place.function, row->address);
}

static bool has_device(const struct result *result)
{
    return result->gpus.count || (result->devices.count && result->devices.items->is_chosen);
}

static void add_gains(const struct analysis *analysis, struct advice_row *row, double elapsed)
{
    row->speedup = row->action ? row->judgement.speedup : NAN;
    row->speedup_low = row->speedup / RANGE;
    row->speedup_high = row->speedup * RANGE;
    row->gain_s = row->time_s * (1 - 1 / row->speedup);
    row->gain_low_s = row->time_s * (1 - 1 / (row->speedup_low < 1 ? 1 : row->speedup_low));
    row->gain_high_s = row->time_s * (1 - 1 / row->speedup_high);
    double percent = 100 * row->gain_s / elapsed;
    row->gain =
        isfinite(percent) ? analysis_text(analysis, "%.*f%%", percent < 9.95, percent) : NULL;
}

static void add_row(const struct analysis *analysis, struct advice *advice, struct facts *loop,
                    enum verdict verdict, struct judgement judgement)
{
    double elapsed = analysis->region == NONE ? run_of(analysis)->elapsed_s
                                              : analysis_region(analysis)->elapsed_s;
    double time = fmin(facts_time(loop), elapsed);
    bool has_row = loop->verdicts & ~(1U << VERDICT_OFFLOAD),
         is_first = !has_row && verdict != VERDICT_OFFLOAD;
    loop->verdicts |= 1U << verdict;
    const char *hint = is_first && !is_in_library(analysis, loop) && !loop->is_set_up
                           ? hint_of(analysis, loop)
                           : NULL;
    struct advice_row *row = LIST_ADD(advice->rows);
    *row = (struct advice_row){
        .loop = *loop->row,
        .short_name = short_name_of(analysis, loop->row),
        .verdict = verdicts[verdict].key,
        .finding = verdicts[verdict].name ? &verdicts[verdict] : NULL,
        .summary = judgement.summary,
        .label = analysis_text(analysis, "%s: %s",
                               verdict == VERDICT_LOCALITY ? "locality" : verdicts[verdict].key,
                               judgement.summary),
        .evidence =
            hint ? analysis_text(analysis, "%s %s", judgement.evidence, hint) : judgement.evidence,
        .action = judgement.action,
        .directive =
            judgement.directive
                ? analysis_text(analysis, "%s %s",
                                loop->language == LANGUAGE_FORTRAN ? "!$omp" : "#pragma omp",
                                judgement.directive)
                : NULL,
        .judgement = judgement,
        .remark = is_first ? remark_text(analysis, loop) : NULL,
        .remark_text = is_first && loop->remark ? loop->remark->text : NULL,
        .needs_hardware = verdict == VERDICT_OFFLOAD && !has_device(analysis->result),
        .time_s = time,
        .share = share_of(time, elapsed),
        .visit_s = facts_visit_time(loop),
    };
    add_gains(analysis, row, elapsed);
}

static bool may_advise(const struct analysis *analysis, const struct facts *loop)
{
    return is_hot(analysis, loop->cpu_s, loop->samples) && !is_in_library(analysis, loop) &&
           !loop->is_set_up;
}

/* Until its locality is better, vectors would only wait. */
static void judge_inner(const struct analysis *analysis, struct advice *advice, struct facts *loop)
{
    struct judgement locality = judge_locality(analysis, loop),
                     vectors = judge_vectors(analysis, loop);
    if (locality.action)
        add_row(analysis, advice, loop, VERDICT_LOCALITY, locality);
    else if (vectors.action)
        add_row(analysis, advice, loop, VERDICT_VECTORIZE, vectors);
}

/* The outermost loop that is free has the most work in a visit. */
static void judge_outer(const struct analysis *analysis, struct advice *advice, struct facts *loop)
{
    if (parallel_obstacle(analysis, loop).summary || free_loop_around(analysis, loop))
        return;
    struct judgement threads = judge_threads(analysis, loop),
                     offload = judge_offload(analysis, advice, loop);
    if (threads.action)
        add_row(analysis, advice, loop, VERDICT_THREAD, threads);
    if (offload.action)
        add_row(analysis, advice, loop, VERDICT_OFFLOAD, offload);
}

/* Why threads are no help either, or where they are. */
static struct judgement why_no_threads(const struct analysis *analysis, const struct facts *loop)
{
    const struct facts *around = free_loop_around(analysis, loop);
    if (!around)
        return judge_threads(analysis, loop);
    struct judgement threads = judge_threads(analysis, around);
    return (struct judgement){
        threads.action ? "thread the loop around it" : threads.summary,
        .evidence = threads.action ? analysis_text(analysis, "Thread the loop around it (%s).",
                                                   around->row->name)
                                   : analysis_text(analysis, "As for the loop around it (%s): %s",
                                                   around->row->name, threads.evidence)};
}

static struct judgement why_leave(const struct analysis *analysis, const struct facts *loop)
{
    if (is_in_library(analysis, loop))
        return (struct judgement){
            "system library",
            .evidence = analysis_text(analysis, "It is part of %s, or of a library's header in it.",
                                      path_base(loop->row->module))};
    if (loop->is_set_up)
        return (struct judgement){
            "set-up",
            .evidence = "It runs outside the main loop, so its share falls in a longer run."};
    if (loop->inner && loop->row->mean_trips < 2)
        return (struct judgement){
            "one trip", .evidence = "It hardly ever repeats. Its time is that of what it holds."};
    struct judgement threads = why_no_threads(analysis, loop),
                     locality = judge_locality(analysis, loop);
    struct judgement why = locality.summary ? locality
                           : loop->traits & TRAIT(INNER_LOOP) || loop->inner
                               ? threads
                               : judge_vectors(analysis, loop);
    const struct judgement *doubt = &loop->safety.doubt;
    if (!strstr(why.evidence, threads.evidence))
        why.evidence = analysis_text(analysis, "%s %s", why.evidence, threads.evidence);
    const unsigned others = TRAIT(MPI) | TRAIT(OPENMP) | TRAIT(GPU) | TRAIT(SYSTEM_CALL);
    if (doubt->summary && !loop->safety.tie.summary && !(loop->traits & others))
        return (struct judgement){
            UNVERIFIED,
            .evidence = strstr(why.evidence, doubt->evidence) || why.summary == doubt->summary
                            ? why.evidence
                            : analysis_text(analysis, "%s %s", doubt->evidence, why.evidence)};
    return why;
}

/* What can be done here, then what is left, and then what needs a device. */
static int order_of(const struct advice_row *row)
{
    return row->needs_hardware ? 2 : !row->action;
}

static int compare_advice(const void *left, const void *right)
{
    const struct advice_row *a = left, *b = right;
    double weight_a = a->action ? fmax(a->gain_s, 0) : a->loop.self.covered,
           weight_b = b->action ? fmax(b->gain_s, 0) : b->loop.self.covered;
    if (order_of(a) != order_of(b))
        return order_of(a) - order_of(b);
    return weight_a != weight_b     ? COMPARE(weight_b, weight_a)
           : a->time_s != b->time_s ? COMPARE(b->time_s, a->time_s)
                                    : COMPARE(a->loop.id, b->loop.id);
}

static const char *headline_without_changes(const struct analysis *analysis,
                                            const struct advice *advice)
{
    LIST_EACH (row, advice->rows)
        if (!is_in_library(analysis, &advice->facts[row->loop.id]))
            return " No change was found for any hot loop.";
    return " No loop was judged: the hot ones are all in system libraries.";
}

static const char *headline_of(const struct analysis *analysis, const struct advice *advice)
{
    size_t count = 0;
    LIST_EACH (row, advice->rows)
        count += !order_of(row);
    if (!count)
        return headline_without_changes(analysis, advice);
    const char *gain = advice->rows.items->gain;
    return analysis_text(
        analysis, " %zu change%s worth trying%s.", count, count == 1 ? " is" : "s are",
        gain ? analysis_text(analysis, "; the first could save %s of the run", gain) : "");
}

static void judge(const struct analysis *analysis, struct advice *advice)
{
    struct facts *loops = advice->facts;
    LIST_EACH (row, advice->loops)
        if (may_advise(analysis, &loops[row->id]))
            judge_inner(analysis, advice, &loops[row->id]);
    LIST_EACH (row, advice->loops) {
        struct facts *loop = &loops[row->id];
        if (may_advise(analysis, loop))
            judge_outer(analysis, advice, loop);
        if (!(loop->verdicts & ~(1U << VERDICT_OFFLOAD)) &&
            is_hot(analysis, loop->cpu_s, loop->samples))
            add_row(analysis, advice, loop, VERDICT_COUNT, why_leave(analysis, loop));
        char *names = text_copy("");
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            if (loop->verdicts >> verdict & 1)
                text_append(&names, "%s%s", *names ? " " : "", verdicts[verdict].key);
        row->verdicts = analysis_keep(analysis, names);
    }
    LIST_SORT(advice->rows, compare_advice);
    LIST_EACH (row, advice->rows)
        row->number = !order_of(row) ? row - advice->rows.items + 1 : NONE;
    advice->headline = verdict_with(analysis, headline_of(analysis, advice));
    note_build(analysis, advice);
    plan_offload(analysis, advice);
}

static void advise(const struct analysis *analysis, struct advice *advice)
{
    LIST_EACH (row, loops_of(analysis)->rows)
        *LIST_ADD(advice->loops) = *row;
    analysis_own(analysis, advice->loops.items);
    if (!counts_of(analysis)->of || !result_analysed(analysis->result))
        return;
    advice->facts = facts_gather(analysis, &advice->loops);
    safety_find(analysis, advice->facts);
    advice->main_loop = phases_find(analysis, advice->facts);
    LIST_EACH (row, advice->loops)
        row->dependence = dependence_class(&advice->facts[row->id]);
    if (result_has_rates(analysis->result))
        judge(analysis, advice);
    analysis_own(analysis, advice->rows.items);
    analysis_own(analysis, advice->offload.items);
    analysis_own(analysis, advice->plan.rows.items);
    analysis_own(analysis, advice->build.items);
}
ANALYSIS_PART(struct advice, advice_of, advise)
