/* Runs the rules over the hot loops, and ranks their verdicts by what the whole program gains. */
#include <string.h>

#include "analysis/conclusions.h"
#include "base/text.h"
#include "passes/advice/advice.h"
#include "passes/advice/rules.h"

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

static const char *gain_text(const struct analysis *analysis, double low, double high)
{
    int decimals = high < 9.95;
    return high - low < 0.1 ? analysis_text(analysis, "%.*f%%", decimals, high)
                            : analysis_text(analysis, "%.*f-%.*f%%", decimals, low, decimals, high);
}

static void add_row(const struct analysis *analysis, struct advice *advice, struct facts *loop,
                    enum verdict verdict, struct judgement judgement)
{
    double elapsed = analysis->region == NONE ? run_of(analysis)->elapsed_s
                                              : analysis_region(analysis)->elapsed_s;
    double time = fmin(facts_time(loop), elapsed);
    struct range speedup = judgement.action ? judgement.speedup : (struct range){NAN, NAN};
    struct range gain = {time * (1 - 1 / speedup.low), time * (1 - 1 / speedup.high)};
    bool is_of_vectors = verdict == VERDICT_VECTORIZE || verdict == VERDICT_COUNT;
    loop->verdicts |= 1U << verdict;
    *LIST_ADD(advice->rows) = (struct advice_row){
        .loop = *loop->row,
        .short_name = short_name_of(analysis, loop->row),
        .verdict = verdicts[verdict].key,
        .finding = verdicts[verdict].name ? &verdicts[verdict] : NULL,
        .summary = judgement.summary,
        .label = analysis_text(analysis, "%s: %s",
                               verdict == VERDICT_LOCALITY ? "locality" : verdicts[verdict].key,
                               judgement.summary),
        .evidence = judgement.evidence,
        .action = judgement.action,
        .remark = is_of_vectors ? remark_text(analysis, loop) : NULL,
        .remark_text = is_of_vectors && loop->remark ? loop->remark->text : NULL,
        .needs_hardware = verdict == VERDICT_OFFLOAD ||
                          (verdict == VERDICT_THREAD && !threading_of(analysis, loop).has_cores),
        .time_s = time,
        .share = share_of(time, elapsed),
        .visit_s = facts_visit_time(loop),
        .speedup_low = speedup.low,
        .speedup_high = speedup.high,
        .gain_low_s = gain.low,
        .gain_high_s = gain.high,
        .gain = isfinite(gain.high) && elapsed > 0
                    ? gain_text(analysis, 100 * gain.low / elapsed, 100 * gain.high / elapsed)
                    : NULL,
    };
}

static bool has_own_time(const struct analysis *analysis, const struct facts *loop)
{
    bool only_calls = !(loop->traits & TRAIT(INNER_LOOP)) && !loop->inner;
    return only_calls ? is_hot(analysis, loop->cpu_s, loop->samples)
                      : is_hot(analysis, loop->row->self.covered, loop->row->self.covered_samples);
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

static const struct facts *free_loop_around(const struct analysis *analysis,
                                            const struct facts *loop)
{
    const struct facts *outermost = NULL;
    for (const struct facts *outer = loop->outer; outer; outer = outer->outer)
        if (outer->cpu_s >= loop->cpu_s / 2 && !parallel_obstacle(analysis, outer).summary)
            outermost = outer;
    return outermost;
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
static const char *threads_text(const struct analysis *analysis, const struct facts *loop,
                                const char *said)
{
    const struct facts *around = free_loop_around(analysis, loop);
    const struct facts *judged =
        around || !parallel_obstacle(analysis, loop).summary || !loop->outer ? around : loop->outer;
    struct judgement threads = judge_threads(analysis, judged ? judged : loop);
    if (!judged)
        return strcmp(threads.evidence, said) ? analysis_text(analysis, " %s", threads.evidence)
                                              : "";
    return threads.action
               ? analysis_text(analysis, " Thread the loop around it (%s).", judged->row->name)
               : analysis_text(analysis, " As for the loop around it (%s): %s", judged->row->name,
                               threads.evidence);
}

static void leave(const struct analysis *analysis, struct advice *advice, struct facts *loop)
{
    struct judgement why = judge_vectors(analysis, loop);
    const struct facts *around = free_loop_around(analysis, loop);
    if (loop->traits & TRAIT(INNER_LOOP) && around && around->verdicts >> VERDICT_THREAD & 1)
        return;
    if (is_in_system_library(analysis, loop))
        why = (struct judgement){
            "system library",
            .evidence = analysis_text(analysis, "It is part of %s.", path_base(loop->row->module))};
    else
        why.evidence = analysis_text(analysis, "%s%s", why.evidence,
                                     threads_text(analysis, loop, why.evidence));
    add_row(analysis, advice, loop, VERDICT_COUNT, why);
}

static int compare_advice(const void *left, const void *right)
{
    const struct advice_row *a = left, *b = right;
    double gain_a = fmax(a->gain_low_s + a->gain_high_s, 0),
           gain_b = fmax(b->gain_low_s + b->gain_high_s, 0);
    if (!a->action != !b->action)
        return a->action ? -1 : 1;
    return gain_a != gain_b         ? COMPARE(gain_b, gain_a)
           : a->time_s != b->time_s ? COMPARE(b->time_s, a->time_s)
                                    : COMPARE(a->loop.id, b->loop.id);
}

static const char *headline_of(const struct analysis *analysis, const struct advice *advice)
{
    size_t count = 0;
    LIST_EACH (row, advice->rows)
        count += !!row->action;
    if (!count)
        return " No change was found for any hot loop.";
    const char *gain = advice->rows.items->gain;
    return analysis_text(
        analysis, " %zu change%s worth trying%s.", count, count == 1 ? " is" : "s are",
        gain ? analysis_text(analysis, "; the first could save %s of the run", gain) : "");
}

static void judge(const struct analysis *analysis, struct advice *advice)
{
    struct facts *loops = advice->facts;
    LIST_EACH (row, advice->loops)
        if (has_own_time(analysis, &loops[row->id]) &&
            !is_in_system_library(analysis, &loops[row->id]))
            judge_inner(analysis, advice, &loops[row->id]);
    LIST_EACH (row, advice->loops) {
        struct facts *loop = &loops[row->id];
        if (is_hot(analysis, loop->cpu_s, loop->samples) && !is_in_system_library(analysis, loop))
            judge_outer(analysis, advice, loop);
        if (!loop->verdicts && has_own_time(analysis, loop))
            leave(analysis, advice, loop);
        char *names = text_copy("");
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            if (loop->verdicts >> verdict & 1)
                text_append(&names, "%s%s", *names ? " " : "", verdicts[verdict].key);
        row->verdicts = analysis_keep(analysis, names);
    }
    LIST_SORT(advice->rows, compare_advice);
    LIST_EACH (row, advice->rows)
        row->number = row->action ? row - advice->rows.items + 1 : NONE;
    advice->headline = verdict_with(analysis, headline_of(analysis, advice));
    note_build(analysis, advice);
}

static void advise(const struct analysis *analysis, struct advice *advice)
{
    LIST_EACH (row, loops_of(analysis)->rows)
        *LIST_ADD(advice->loops) = *row;
    analysis_own(analysis, advice->loops.items);
    if (!counts_of(analysis)->of || !result_analysed(analysis->result))
        return;
    advice->facts = facts_gather(analysis, &advice->loops);
    LIST_EACH (row, advice->loops)
        row->dependence = dependence_class(&advice->facts[row->id]);
    if (result_has_rates(analysis->result))
        judge(analysis, advice);
    analysis_own(analysis, advice->rows.items);
    analysis_own(analysis, advice->offload.items);
    analysis_own(analysis, advice->build.items);
}
ANALYSIS_PART(struct advice, advice_of, advise)
