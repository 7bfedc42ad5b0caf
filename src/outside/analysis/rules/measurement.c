/* The profile itself is weak. Mending that saves no time, so these findings come last. */
#include <stdlib.h>

#include "analysis/rules/rules.h"
#include "base/text.h"

#define ENOUGH_SAMPLES 100
#define MOSTLY 0.5
#define NOTABLE_OVERHEAD 0.02

static struct place hottest_place(const struct analysis *analysis)
{
    LIST_EACH (function, analysis->functions)
        if (function->self.useful > 0 && function->self.samples)
            return function->place;
    return (struct place){NULL, NULL, NONE};
}

static void check_length(struct analysis *analysis)
{
    const struct run_row *run = &analysis->run;
    if (run->samples >= ENOUGH_SAMPLES || !run->processes || analysis->splits_pool)
        return;
    *LIST_ADD(analysis->findings) = (struct finding_row){
        .kind = "too_short",
        .title = "Too short to rank hotspots",
        .place = hottest_place(analysis),
        .evidence = analysis_text(analysis, "%s of CPU time gave %ld sample%s.%s",
                                  duration_text(analysis, run->cpu_s), run->samples,
                                  text_plural(run->samples),
                                  run->unseen ? "" : " Efficiencies are timed, and still hold."),
        .action = "Profile a case that computes for a few seconds or more.",
    };
}

/* Time in a library without lines is fine if some caller has them: that is the user's own code. */
double useful_time_without_lines(const struct analysis *analysis, double *by_function)
{
    const struct result *result = analysis->result;
    bool *has_line = NEW(bool, result->contexts.count);
    double sum = 0;
    for (size_t i = 0; i < result->contexts.count; i++) {
        const struct result_context *context = &result->contexts.items[i];
        has_line[i] = (context->line != NONE && !is_system_library(result, context->function)) ||
                      (context->parent != NONE && has_line[context->parent]);
        if (!has_line[i] && result->functions.items[context->function].kind == FUNCTION_CODE) {
            int64_t editable = editable_context(result, (int64_t)i);
            by_function[result->contexts.items[editable].function] += analysis->weights[i].useful;
            sum += analysis->weights[i].useful;
        }
    }
    free(has_line);
    return sum;
}

static void check_debug_information(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    double *by_function = NEW(double, result->functions.count);
    double share =
        share_of(useful_time_without_lines(analysis, by_function), analysis->total.useful);
    int64_t worst = 0;
    for (int64_t function = 0; function < (int64_t)result->functions.count; function++)
        worst = by_function[function] > by_function[worst] ? function : worst;
    free(by_function);
    if (!(share > MOSTLY) || analysis->run.samples < ENOUGH_SAMPLES / 4)
        return;
    struct hotspot_row row = function_row(result, worst);
    *LIST_ADD(analysis->findings) = (struct finding_row){
        .kind = "no_debug_info",
        .title = analysis_text(analysis, "No debug information in %s", path_base(row.module)),
        .place = row.place,
        .evidence = analysis_text(analysis, "%.0f%% of the useful CPU time has no source line.",
                                  100 * share),
        .action = "Add -g to the same optimisation flags, or install the package's debug symbols.",
    };
}

static void check_own_cost(struct analysis *analysis)
{
    double share = share_of(analysis->run.overhead_s, analysis->run.cpu_s);
    if (share > NOTABLE_OVERHEAD && analysis->run.samples >= ENOUGH_SAMPLES &&
        !analysis->run.times_perturbed)
        LIST_ADD(analysis->warnings)->text = analysis_text(
            analysis,
            "The program makes so many calls that timing them took at least %.0f%% of the CPU "
            "time, shown as [eaves]. About as much again is inside the calls.",
            100 * share);
}

void rule_measurement(struct analysis *analysis)
{
    check_debug_information(analysis);
    check_length(analysis);
    check_own_cost(analysis);
}
