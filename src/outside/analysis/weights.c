#include "analysis/weights.h"

#include "analysis/places.h"
#include "analysis/work.h"

void weight_add(struct weight *sum, const struct weight *part)
{
    sum->samples = add_counts(sum->samples, part->samples);
    sum->cpu += part->cpu;
    sum->useful += part->useful;
    sum->kernel += part->kernel;
    sum->wall += part->wall;
    sum->doubt += part->doubt;
    sum->covered += part->covered;
    sum->covered_samples = add_counts(sum->covered_samples, part->covered_samples);
    for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
        sum->by_level[level] += part->by_level[level];
}

/* A sample that is computing has none but that of the code cache, which is not the program's. */
static double system_time_of(const struct result_sample *sample)
{
    if (sample->cause == CAUSE_KERNEL)
        return seconds(sample->cpu);
    return sample_is_useful(sample) && sample->cause == CAUSE_COMPUTING
               ? 0
               : seconds(MIN(sample->kernel, sample->cpu));
}

static void weigh_contexts(const struct analysis *analysis, struct weights *weights)
{
    const struct result *result = analysis->result;
    weights->of = analysis_new(analysis, result->contexts.count, sizeof *weights->of);
    LIST_EACH (sample, result->samples) {
        if (!selects(analysis, sample->thread, sample->region_set))
            continue;
        struct weight weight = {
            .samples = sample->count,
            .cpu = seconds(sample->cpu),
            .useful = sample_is_useful(sample) ? seconds(sample->cpu) : 0,
            .kernel = result->runs.items->has_causes ? system_time_of(sample) : NAN,
            .wall = seconds(is_counted_thread(result, sample->thread) ? sample->wall : sample->cpu),
            .doubt = result->runs.items->kind == RUN_CORRECTED ? seconds(sample->doubt) : 0};
        for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
            weight.by_level[level] = seconds(sample->by_level[level]);
        if (weight.useful > 0 && sample->cause == CAUSE_COMPUTING &&
            !result->functions.items[result->contexts.items[sample->context].function]
                 .work_differs &&
            is_covered(analysis, sample->thread, sample->region_set)) {
            weight.covered = weight.useful;
            weight.covered_samples = weight.samples;
        }
        weight_add(&weights->of[sample->context], &weight);
        weight_add(&weights->total, &weight);
    }
}
ANALYSIS_PART(struct weights, weights_of, weigh_contexts)

/* The binomial 95% bound, and what correcting has left. */
double sampling_error_of(const struct analysis *analysis, const struct weight *part)
{
    const struct weight *total = &weights_of(analysis)->total;
    double share = share_of((double)part->samples, (double)total->samples);
    return part->samples > 0
               ? 1.96 * total->cpu * sqrt(share * (1 - share) / (double)total->samples) +
                     part->doubt
               : NAN;
}
