/* Runs the rules, ranks their findings, and sums the run up in a verdict. */
#include <ctype.h>
#include <string.h>

#include "analysis/rules/rules.h"
#include "base/text.h"

static int compare_findings(const void *left, const void *right)
{
    const struct finding_row *a = left, *b = right;
    return a->gain_s != b->gain_s ? COMPARE(b->gain_s, a->gain_s) : strcmp(b->kind, a->kind);
}

static const char *efficiency_sentence(struct analysis *analysis)
{
    const struct region_row *region = analysis_region(analysis);
    const struct run_row *run = &analysis->run;
    double parallel = region->efficiency.parallel;
    if (run->unseen)
        return analysis_text(analysis, "Parallel efficiency is unknown, because %s.", run->unseen);
    if (isnan(parallel))
        return !run->processes ? "Nothing was measured."
               : region->calls ? "Single threads visited this region, so it has no efficiencies."
                               : "This region was never entered.";
    if (isfinite(region->efficiency.gpu_parallel))
        return analysis_text(analysis, "The %s kernels for %.0f%% of the time.",
                             region->devices > 1 ? "GPUs run" : "GPU runs",
                             100 * region->efficiency.gpu_parallel);
    if (isfinite(region->efficiency.device_offload))
        return analysis_text(analysis, "Parallel efficiency is %.0f%%; no device was timed.",
                             100 * parallel);
    if (isfinite(region->efficiency.mpi_parallel) || isfinite(region->efficiency.omp_parallel))
        return analysis_text(analysis, "Parallel efficiency is %.0f%%.", 100 * parallel);
    return run->cores == NONE
               ? "No MPI or OpenMP was used."
               : analysis_text(analysis, "No MPI or OpenMP; %.1f of %ld core%s busy.",
                               run->busy_cores, run->cores, text_plural(run->cores));
}

static const char *loss_sentence(struct analysis *analysis)
{
    const struct finding_row *first = analysis->findings.items;
    if (!analysis->findings.count || first->gain_s <= 0)
        return analysis->run.processes && !analysis->run.unseen ? " No large loss was found." : "";
    const char *title = first->title;
    int length = (int)strcspn(title, ":");
    return analysis_text(
        analysis, " The main loss, up to %s of %s: %c%.*s.", duration_text(analysis, first->gain_s),
        duration_text(analysis, analysis_region(analysis)->elapsed_s),
        text_starts_with(title, "OpenMP") || text_starts_with(title, "GPU") ? title[0]
                                                                            : tolower(title[0]),
        length - 1, title + 1);
}

const char *verdict_with(struct analysis *analysis, const char *ending)
{
    return analysis_text(analysis, "%s%s%s%s", analysis->run.complete ? "" : "PARTIAL. ",
                         analysis->run.times_perturbed ? "Times are perturbed by counting. " : "",
                         efficiency_sentence(analysis), ending);
}

void analyse_findings(struct analysis *analysis)
{
    /* Each with what it can do without. */
    static const struct {
        void (*apply)(struct analysis *);
        int64_t bears;
    } rules[] = {
        {rule_rank_imbalance, UNSEEN_OPENMP},
        {rule_communication, UNSEEN_OPENMP},
        {rule_serial, 0},
        {rule_fine_grain, 0},
        {rule_thread_imbalance, 0},
        {rule_placement, 0},
        {rule_off_cpu, 0},
        {rule_loops, ~0},
        {rule_measurement, ~0},
        {rule_gpu, UNSEEN_OPENMP},
    };
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (!(analysis->result->runs.items->unseen & ~rules[i].bears))
            rules[i].apply(analysis);
    LIST_SORT(analysis->findings, compare_findings);
    analysis->run.verdict = verdict_with(analysis, loss_sentence(analysis));
}

struct table findings_table(struct analysis *analysis)
{
#define ROW struct finding_row
    static const struct column columns[] = {
        COLUMN(kind, NULL, TEXT, NULL),
        COLUMN(title, NULL, TEXT, NULL),
        PLACE_COLUMNS,
        COLUMN(evidence, NULL, TEXT, NULL),
        COLUMN(action, NULL, TEXT, NULL),
        COLUMN(gain_s, NULL, SECONDS, MODELLED),
        {0},
    };
#undef ROW
    return TABLE_OF("findings", analysis->findings, columns, .when_empty = "No findings.");
}
