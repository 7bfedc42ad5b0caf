/* What an expert sees in a hot loop at once, whatever its verdict. */
#include <string.h>

#include "analysis/places.h"
#include "base/text.h"
#include "passes/advice/dependences.h"
#include "passes/advice/rules.h"
#include "passes/advice/vector_model.h"

#define BOUND_SHARE 0.5     /* of a trip's time, from which one unit or chain bounds it */
#define CALLS_SHARE 0.1     /* of the loop's time */
#define SMALLEST_PRODUCT 16 /* trips */
#define SHORT_LOOP 8
#define TEMPORARIES "@(_gfortran_internal_?(un)pack*|internal_?(un)pack*|" ALLOCATORS ")"

/* Of the loop's time, in calls of such functions from its own code. */
static double share_in_calls(const struct analysis *analysis, const struct facts *loop,
                             const char *pattern)
{
    const struct result *result = analysis->result;
    const bool *is_under = contexts_under(analysis, pattern);
    double time = 0;
    for (int64_t leaf = 0; leaf < (int64_t)result->contexts.count; leaf++) {
        double own = weights_of(analysis)->of[leaf].cpu;
        if (own > 0 && is_under[leaf] &&
            loop_of_context(result, blamed_context(result, leaf)) == loop->row->id)
            time += own;
    }
    return share_of(time, loop->row->total_s);
}

static double trip_cycles(const struct analysis *analysis, const struct facts *loop)
{
    return (loop->inner ? loop->row->self.covered : loop->cpu_s) / (double)loop->row->iterations /
           cycle_time(analysis);
}

static const char *of_divisions(const struct analysis *analysis, const struct facts *loop)
{
    double share = divider_cycles(loop) / trip_cycles(analysis, loop);
    if (!(share >= BOUND_SHARE) ||
        !is_hot(analysis, loop->row->self.covered, loop->row->self.covered_samples))
        return NULL;
    return analysis_text(
        analysis,
        "It is bound by division: divisions and square roots, %s in a trip, take about %.0f%% of "
        "its "
        "time. Where a divisor repeats, multiply by its reciprocal, which changes rounding.",
        number_text(analysis, round(10 * loop->traced->divisions) / 10), fmin(100 * share, 100));
}

static const char *of_latency(const struct analysis *analysis, const struct facts *loop)
{
    double chain = loop->traced ? loop->traced->chain_cycles : 0,
           trip = trip_cycles(analysis, loop);
    if (loop->traits & (TRAIT(INNER_LOOP) | TRAIT(CALL)) || chain < 3 ||
        !(chain >= BOUND_SHARE * trip) || !(loop->safety.tie.summary || loop->safety.has_total) ||
        loop->verdicts >> VERDICT_VECTORIZE & 1)
        return NULL;
    return analysis_text(
        analysis,
        "It is bound by the latency of its recurrence: each trip waits about %.0f cycles for the "
        "last. "
        "Work on several independent ones at once, such as neighbouring columns or partial sums.",
        fmin(chain, trip));
}

static const char *of_power(const struct analysis *analysis, const struct facts *loop)
{
    const struct loop_note *power = note_of(loop, NOTE_POWER);
    double share = power ? share_in_calls(analysis, loop, "*pow*") : 0;
    if (!power || !(share >= CALLS_SHARE))
        return NULL;
    return analysis_text(analysis,
                         "`pow` takes %.0f%% of its time, and at %s the exponent `%s` is whole. "
                         "%s, which changes rounding.",
                         100 * share, line_text(analysis, loop, power->line), power->name,
                         loop->language == LANGUAGE_FORTRAN ? "Write it as an integer"
                                                            : "Multiply instead");
}

static const char *of_temporaries(const struct analysis *analysis, const struct facts *loop)
{
    if (loop->language != LANGUAGE_FORTRAN ||
        !(loop->traits & (TRAIT(ALLOCATION) | TRAIT(OWN_CALL))))
        return NULL;
    double share = share_in_calls(analysis, loop, TEMPORARIES);
    return share >= CALLS_SHARE / 2
               ? analysis_text(
                     analysis,
                     "Array temporaries take %.0f%% of its time to allocate and pack. "
                     "`-Warray-temporaries` "
                     "shows the lines: pass contiguous sections, or write the statement as a loop.",
                     100 * share)
               : NULL;
}

static const char *of_product(const struct analysis *analysis, const struct facts *loop)
{
    const struct loop_note *product = note_of(loop, NOTE_PRODUCT);
    if (!product || loop->traits & TRAIT(INNER_LOOP) ||
        !(loop->row->mean_trips >= SMALLEST_PRODUCT))
        return NULL;
    return analysis_text(analysis,
                         "%s is a matrix product, written by hand. Call %s of a BLAS library, "
                         "which changes rounding.",
                         line_text(analysis, loop, product->line),
                         element_bits(loop) == 32 ? "`sgemm`" : "`dgemm`");
}

const struct loop_note *branch_to_hoist(const struct analysis *analysis, const struct facts *loop)
{
    EACH_NOTE (note, loop)
        if (note->kind == NOTE_FIXED_BRANCH && line_branches(analysis, loop, note->line))
            return note;
    return NULL;
}

static const char *of_branch(const struct analysis *analysis, const struct facts *loop)
{
    if (runs_vectors(loop) || loop->traits & TRAIT(INNER_LOOP))
        return NULL;
    const struct loop_note *fixed = branch_to_hoist(analysis, loop),
                           *branch = note_of(loop, NOTE_BRANCH);
    if (fixed)
        return analysis_text(
            analysis, "The branch at %s goes the same way in every trip: hoist it out of the loop.",
            line_text(analysis, loop, fixed->line));
    return branch && loop->remark && loop->remark->cause == REMARK_CAUSE_BRANCHES
               ? analysis_text(analysis, "The branch is at %s.",
                               line_text(analysis, loop, branch->line))
               : NULL;
}

static const char *of_short_loops(const struct analysis *analysis, const struct facts *loop)
{
    const char *producer = loop->reading && loop->reading->producer ? loop->reading->producer : "";
    for (const struct facts *inner = loop->inner; inner; inner = inner->inner)
        if (!(inner->row->mean_trips <= SHORT_LOOP && inner->row->mean_trips >= 2) ||
            inner->row->place.function != loop->row->place.function)
            return NULL;
    if (!loop->inner || loop->row->mean_trips <= SHORT_LOOP || loop->safety.tie.summary ||
        !text_matches(producer, "GNU* -O2 *", 0))
        return NULL;
    return analysis_text(analysis,
                         "The loops inside it make only %s trips. If that is a constant, -O3 "
                         "unrolls them, and this loop can have vectors.",
                         number_text(analysis, loop->inner->row->mean_trips));
}

/* Of the arrays, the first that is written stands for all such. */
static const char *of_aliasing(const struct analysis *analysis, const struct facts *loop)
{
    const struct loop_note *written = note_of(loop, NOTE_WRITES_ARRAY);
    char *others = text_copy("");
    int count = 0;
    EACH_NOTE (note, loop)
        if (note != written &&
            (note->kind == NOTE_READS_ARRAY || note->kind == NOTE_WRITES_ARRAY) && count++ < 4)
            text_append(&others, "%s`%s`", *others ? " or " : "", note->name);
    analysis_keep(analysis, others);
    if (!written || !count || !loop->remark || loop->remark->cause != REMARK_CAUSE_ALIASING)
        return NULL;
    return analysis_text(
        analysis, "The compiler fears that `%s` overlaps %s.%s", written->name, others,
        loop->language == LANGUAGE_C ? " `restrict` would tell it that they do not." : "");
}

const char *hint_of(const struct analysis *analysis, const struct facts *loop)
{
    static const char *(*const finders[])(const struct analysis *, const struct facts *) = {
        of_product, of_power,  of_temporaries, of_divisions,
        of_latency, of_branch, of_short_loops, of_aliasing};
    char *text = NULL;
    for (size_t i = 0; i < LENGTH(finders); i++) {
        const char *hint = finders[i](analysis, loop);
        if (hint)
            text_append(&text, "%s%s", text ? " " : "", hint);
    }
    return analysis_keep(analysis, text);
}
