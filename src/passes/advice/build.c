/* What the compiler said of a loop, and what the executed code says of the build. */
#include "passes/advice/advice.h"
#include "passes/advice/rules.h"
#include "screen/screen.h"

#define NOTED_SHARE 0.1 /* of the time in hot loops */

const char *remark_text(const struct analysis *analysis, const struct facts *loop)
{
    static const char *const causes[REMARK_CAUSE_VECTORIZED] = {
        [REMARK_CAUSE_NESTED] = "it has other loops inside",
        [REMARK_CAUSE_STATEMENT] = "a statement has no vector form for this instruction set",
        [REMARK_CAUSE_COST] = "it expects no gain at this level of optimisation",
        [REMARK_CAUSE_LAYOUT] = "the elements do not lie side by side",
        [REMARK_CAUSE_TRIPS_UNKNOWN] = "it cannot work out the trips beforehand",
        [REMARK_CAUSE_BRANCHES] = "the loop has branches",
        [REMARK_CAUSE_SCALAR_CYCLE] = "a variable passes from one trip to the next",
        [REMARK_CAUSE_CALL] = "the loop calls a function",
        [REMARK_CAUSE_FLOAT_ORDER] = "it may not reorder floating-point operations",
        [REMARK_CAUSE_ALIASING] = "it cannot rule out that the arrays overlap",
        [REMARK_CAUSE_DEPENDENCE] = "it sees, or cannot rule out, a dependence between trips",
        [REMARK_CAUSE_DISABLED] = "its vectorizer was off",
    };
    const struct result_remark *remark = loop->remark;
    if (!remark)
        return NULL;
    if (remark->cause == REMARK_CAUSE_VECTORIZED)
        return analysis_text(analysis,
                             runs_vectors(loop)
                                 ? "%s vectorized it."
                                 : "%s made vector code, but scalar code ran: the trips were too "
                                   "few, a check for overlap failed, or the build differs.",
                             remark->compiler);
    if (runs_vectors(loop))
        return analysis_text(
            analysis, "%s says that it did not vectorize the loop, but vector instructions ran.",
            remark->compiler);
    const char *cause = causes[remark->cause];
    return analysis_text(analysis, "%s did not vectorize it%s%s%s%s%s", remark->compiler,
                         cause ? ", because " : "", cause ? cause : "", *remark->text ? " (\"" : "",
                         remark->text, *remark->text ? "\")." : ".");
}

static void note(struct advice *advice, const char *kind, double share, const char *text)
{
    *LIST_ADD(advice->build) = (struct build_row){kind, text, share};
}

void note_build(const struct analysis *analysis, struct advice *advice)
{
    const struct facts *loops = advice->facts;
    const struct result *result = analysis->result;
    double all = 0, unoptimised = 0, old = 0, unnamed = 0, scalar = 0;
    for (const struct facts *loop = loops; loop < loops + result->loops.count; loop++) {
        if (!loop->row || is_in_library(analysis, loop))
            continue;
        double time = loop->row->self.covered;
        all += time;
        unoptimised += loop->traits & TRAIT(UNOPTIMISED) ? time : 0;
        old += loop->traits & TRAIT(ONLY_SSE) ? time : 0;
        unnamed += !loop->row->place.file ? time : 0;
        scalar += !runs_vectors(loop) ? time : 0;
    }
    if (unoptimised > NOTED_SHARE * all)
        note(advice, "unoptimised", unoptimised / all,
             analysis_text(analysis,
                           "%.0f%% of the loops' time is in code that was not optimised. Build "
                           "with `-O2` before anything else.",
                           100 * unoptimised / all));
    if (old > NOTED_SHARE * all && machine_vector_bits(result) > 128)
        note(advice, "instruction_set", old / all,
             analysis_text(analysis,
                           "%.0f%% of the loops' time is in code built for SSE, and this CPU has "
                           "%s. Build with `-march=native`.",
                           100 * old / all, result->machines.items->instruction_set));
    if (unnamed > NOTED_SHARE * all)
        note(advice, "no_lines", unnamed / all,
             "Loops without debug information are named by function and address. Build with `-g` "
             "to get their lines; it costs no speed.");
    if (!result->remarks.count && scalar > NOTED_SHARE * all)
        note(advice, "no_remarks", scalar / all,
             "For the compiler's reasons, build with `-fsave-optimization-record`, and name the "
             "build's folder with `--remarks DIR`.");
}

/* A package's code is the user's to change only if the run found its source. */
bool is_in_library(const struct analysis *analysis, const struct facts *loop)
{
    int64_t function = analysis->result->loops.items[loop->row->id].function;
    return is_library_code(analysis->result, function) ||
           (is_installed(analysis->result, function) && !(loop->reading && loop->reading->is_read));
}

static struct table build_table(const struct analysis *analysis)
{
#define ROW struct build_row
    static const struct column columns[] = {COLUMN(kind, NULL, TEXT, NULL),
                                            COLUMN(share, NULL, SHARE, SAMPLED),
                                            COLUMN(text, "Build", TEXT, NULL),
                                            {0}};
#undef ROW
    return TABLE_OF("build", advice_of(analysis)->build, columns,
                    .when_empty = advice_of(analysis)->rows.count
                                      ? "Nothing was noticed about the build."
                                      : analysis_get(analysis, &advice_view)->when_empty);
}

static void show_build(struct screen *screen, const struct analysis *analysis,
                       const struct table *table)
{
    (void)table;
    LIST_EACH (note, advice_of(analysis)->build)
        screen_paragraph(screen, "- ", note->text, SIZE_MAX);
}

const struct view build_view = {"build", "what the executed code says of the compiler's flags",
                                .build = build_table, .show = show_build};
