/* The profile itself is weak. Mending that saves no time, so these findings come last. */
#include <stdlib.h>

#include "analysis/conclusions.h"
#include "analysis/culprits.h"
#include "analysis/hotspots.h"
#include "base/text.h"
#include "sources/cpu/cpu.h"

#define ENOUGH_SAMPLES 100
#define MOSTLY 0.5
#define NOTABLE_OVERHEAD 0.02

static const struct finding_kind too_short_kind = {"too_short", "too short to rank hotspots"};
static const struct finding_kind no_debug_info_kind = {"no_debug_info", "no debug information"};

static double sampled_cpu(const struct analysis *analysis, const struct result_sample *sample,
                          const void *unused)
{
    return sample->count ? useful_cpu(analysis, sample, unused) : 0;
}

static void check_length(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct run_row *run = run_of(analysis);
    if (run->samples >= ENOUGH_SAMPLES || !run->processes || analysis->left_in_pool != NONE)
        return;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &too_short_kind,
            .place = find_culprit(analysis, sampled_cpu, NULL).place,
            .evidence = analysis_text(
                analysis, "%s of CPU time gave %ld sample%s.%s",
                duration_text(analysis, run->cpu_s), run->samples, text_plural(run->samples),
                run->unseen ? "" : " Efficiencies are timed, and still hold."),
            .action = "Profile a case that computes for a few seconds or more.",
        });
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
            by_function[result->contexts.items[editable].function] +=
                weights_of(analysis)->of[i].useful;
            sum += weights_of(analysis)->of[i].useful;
        }
    }
    free(has_line);
    return sum;
}

static void check_debug_information(const struct analysis *analysis,
                                    struct conclusions *conclusions)
{
    const struct result *result = analysis->result;
    double *by_function = NEW(double, result->functions.count);
    double share = share_of(useful_time_without_lines(analysis, by_function),
                            weights_of(analysis)->total.useful);
    int64_t worst = 0;
    for (int64_t function = 0; function < (int64_t)result->functions.count; function++)
        worst = by_function[function] > by_function[worst] ? function : worst;
    free(by_function);
    if (!(share > MOSTLY) || run_of(analysis)->samples < ENOUGH_SAMPLES / 4)
        return;
    struct hotspot_row row = function_row(result, worst);
    /* No flag gives lines to a script, or to code that a compiler inside the program made. */
    if (is_interpreter(result, worst) || row.module[0] != '/')
        return;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &no_debug_info_kind,
            .detail = analysis_text(analysis, " in %s", path_base(row.module)),
            .place = row.place,
            .evidence = analysis_text(analysis, "%.0f%% of the useful CPU time has no source line.",
                                      100 * share),
            .action =
                is_installed(result, worst)
                    ? "This is an installed package: for its lines, install its debug symbols."
                    : "Add -g to the same optimisation flags.",
        });
}

static void check_own_cost(const struct analysis *analysis, struct conclusions *conclusions)
{
    double share = share_of(run_of(analysis)->overhead_s, run_of(analysis)->cpu_s);
    if (share > NOTABLE_OVERHEAD && run_of(analysis)->samples >= ENOUGH_SAMPLES &&
        !run_of(analysis)->times_perturbed)
        add_warning(
            conclusions, "own_cost",
            analysis_text(
                analysis,
                "The program makes so many calls that timing them took at least %.0f%% of the CPU "
                "time, shown as [eaves]. About as much again is inside the calls.",
                100 * share));
}

static void check_stacks(const struct analysis *analysis, struct conclusions *conclusions)
{
    double share = incomplete_share(analysis);
    if (share > MOST_INCOMPLETE && run_of(analysis)->samples >= ENOUGH_SAMPLES / 2)
        add_warning(conclusions, "incomplete_stacks",
                    analysis_text(analysis,
                                  "%.0f%% of the CPU time has an " INCOMPLETE_STACK_NAME
                                  ", so the Total of its callers is too low. Self is right.",
                                  100 * share));
}

void rule_measurement(const struct analysis *analysis, struct conclusions *conclusions)
{
    check_debug_information(analysis, conclusions);
    check_length(analysis, conclusions);
    check_own_cost(analysis, conclusions);
    check_stacks(analysis, conclusions);
}
