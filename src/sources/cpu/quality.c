/* How far the measurement can be trusted: a few checks, the failed ones first. */
#include <stdlib.h>
#include <string.h>

#include "analysis/hotspots.h"
#include "analysis/run.h"
#include "sources/cpu/cpu.h"

struct quality_row {
    const char *check, *name, *found, *wanted, *remedy;
    int64_t passed;
    double value;
};

typedef LIST(struct quality_row) quality_list;

double incomplete_share(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    LIST_EACH (function, *functions_of(analysis))
        if (!strcmp(function->place.function, INCOMPLETE_STACK_NAME))
            return function->total_share;
    return result->samples.count ? 0 : NAN;
}

static double without_lines(const struct analysis *analysis)
{
    double *ignored = NEW(double, analysis->result->functions.count);
    double time = useful_time_without_lines(analysis, ignored);
    free(ignored);
    return share_of(time, weights_of(analysis)->total.useful);
}

static double preempted(const struct analysis *analysis)
{
    double waited = 0, ran = 0;
    LIST_EACH (thread, analysis->result->threads) {
        waited += selects_process(analysis, thread->process) ? seconds(thread->preempted) : 0;
        ran += selects_process(analysis, thread->process) ? seconds(thread->cpu) : 0;
    }
    return share_of(waited, waited + ran);
}

static double sampling_error(const struct analysis *analysis)
{
    return run_of(analysis)->samples ? run_of(analysis)->sampling_error : 1;
}

static double own_cost(const struct analysis *analysis)
{
    return share_of(run_of(analysis)->overhead_s, run_of(analysis)->cpu_s);
}

static const struct {
    const char *check, *name;
    double (*share)(const struct analysis *analysis);
    double most;
    const char *remedy;
} limits[] = {
    {"sampling_error", "Sampling error of a share", sampling_error, 0.05, "Run a longer case."},
    {"own_cost", "CPU time in eaves itself", own_cost, 0.02, "Mark fewer, longer regions."},
    {"without_lines", "Useful time with no source line", without_lines, 0.5, "Build with -g."},
    {"lost_stacks", "CPU time with an incomplete stack", incomplete_share, MOST_INCOMPLETE,
     "Trust Self more than Total."},
    {"preempted", "Time spent waiting for a core", preempted, 0.1,
     "Use fewer threads, or a quiet node."},
};

static void add_fact(quality_list *rows, const char *check, const char *name, bool holds,
                     const char *remedy)
{
    *LIST_ADD(*rows) =
        (struct quality_row){check, name, holds ? "yes" : "no", "yes", remedy, holds, NAN};
}

static int compare_checks(const void *left, const void *right)
{
    const struct quality_row *a = left, *b = right;
    return a->passed != b->passed ? COMPARE(a->passed, b->passed) : strcmp(a->check, b->check);
}

static void check_quality(const struct analysis *analysis, quality_list *rows)
{
    const struct run_row *run = run_of(analysis);
    add_fact(rows, "complete", "All processes measured to their end", run->complete,
             "See the warnings.");
    add_fact(rows, "native_times", "Times not perturbed by counting", !run->times_perturbed,
             "Use a plain run, or `eaves roofline --two-runs`.");
    if (run->work.instructions != NONE)
        add_fact(rows, "counts_complete", "All work counted", run->work.is_whole,
                 "See the warnings.");
    for (size_t i = 0; i < LENGTH(limits); i++) {
        double share = limits[i].share(analysis);
        if (isfinite(share))
            *LIST_ADD(*rows) =
                (struct quality_row){limits[i].check,
                                     limits[i].name,
                                     analysis_text(analysis, "%.1f%%", 100 * share),
                                     analysis_text(analysis, "up to %g%%", 100 * limits[i].most),
                                     limits[i].remedy,
                                     share <= limits[i].most,
                                     share};
    }
    LIST_EACH (row, *rows)
        row->remedy = row->passed ? NULL : row->remedy;
    LIST_SORT(*rows, compare_checks);
}

static struct table quality_table(const struct analysis *analysis)
{
#define ROW struct quality_row
    static const struct column columns[] = {
        COLUMN(check, NULL, TEXT, NULL),    COLUMN(name, "Check", NAME, NULL),
        COLUMN(found, "Found", TEXT, NULL), COLUMN(wanted, "Wanted", TEXT, NULL),
        COLUMN(passed, NULL, FLAG, NULL),   COLUMN(remedy, "Remedy", PHRASE, NULL),
        COLUMN(value, NULL, SHARE, NULL),   {0},
    };
#undef ROW
    quality_list rows = {0};
    if (run_of(analysis)->processes)
        check_quality(analysis, &rows);
    return OWNED_TABLE(analysis, "quality", rows, columns,
                       rows.count && !rows.items->passed ? "A check with a remedy has failed."
                                                         : NULL,
                       "No process was measured.");
}

const struct view quality_view = {"quality", "how far the measurement can be trusted",
                                  .build = quality_table};
