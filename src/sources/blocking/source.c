/* Sleep, and workers of any kind that wait for each other. */
#include "analysis/gains.h"
#include "base/text.h"
#include "sources/blocking/blocking.h"

/* It costs the run no time, but it takes a core from whatever else could use it. */
static void warn_of_spinning(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct result *result = analysis->result;
    const struct result_sample *most = NULL;
    double time = 0;
    LIST_EACH (sample, result->samples) {
        if (sample->cause != CAUSE_IDLE || is_counted_thread(result, sample->thread) ||
            !selects(analysis, sample->thread, sample->region_set))
            continue;
        time += seconds(sample->cpu);
        most = !most || sample->cpu > most->cpu ? sample : most;
    }
    int64_t context = most ? editable_context(result, most->context) : NONE;
    if (context == NONE ||
        time < fmax(2 * NOTABLE_SHARE * analysis_region(analysis)->total_s, 0.25))
        return;
    int64_t module = result->functions.items[result->contexts.items[context].function].module;
    add_warning(conclusions, "idle_spinning",
                analysis_text(
                    analysis,
                    "Threads with next to no work spin for %s of CPU time, in %s. If that "
                    "is a BLAS, OPENBLAS_NUM_THREADS=1 frees their cores.",
                    duration_text(analysis, time), path_base(result->modules.items[module].path)));
}

const struct source blocking_source = {
    .warn = warn_of_spinning,
    .rules = RULES({rule_off_cpu, 0}, {rule_idle_workers, 0}, {rule_lone_worker, 0}),
};
