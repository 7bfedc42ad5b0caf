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

static void add_weight(const struct analysis *analysis, struct weights *weights, int64_t context,
                       const struct weight *weight)
{
    int64_t shown = analysis->shown_as ? analysis->shown_as[context] : context;
    if (shown == NONE)
        return;
    weight_add(&weights->of[shown], weight);
    weight_add(&weights->total, weight);
}

/* A step at the edge of the stretch counts by the part of it that is inside. */
static void weigh_moments(const struct analysis *analysis, struct weights *weights)
{
    double step = seconds(analysis->result->runs.items->elapsed) / MOMENT_STEPS;
    LIST_EACH (moment, analysis->result->moments) {
        double inside = fmin((double)moment->step + 1, analysis->query.to / step) -
                        fmax((double)moment->step, analysis->query.from / step);
        struct weight weight = {(int64_t)fmin(round(inside * (double)moment->count), 0x1p62),
                                inside * seconds(moment->cpu), .useful = NAN, .kernel = NAN,
                                .wall = NAN};
        for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
            weight.by_level[level] = NAN;
        if (inside > 0 && selects_moment(analysis, moment))
            add_weight(analysis, weights, moment->context, &weight);
    }
}

static void weigh_samples(const struct analysis *analysis, struct weights *weights)
{
    const struct result *result = analysis->result;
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
        add_weight(analysis, weights, sample->context, &weight);
    }
}

static void weigh_contexts(const struct analysis *analysis, struct weights *weights)
{
    weights->of = analysis_new(analysis, analysis->result->contexts.count, sizeof *weights->of);
    (analysis->shown_as && analysis->query.has_stretch ? weigh_moments : weigh_samples)(analysis,
                                                                                        weights);
}
ANALYSIS_PART(struct weights, weights_of, weigh_contexts)

double even_samples(const struct analysis *analysis, int64_t samples, double cpu)
{
    int64_t longest = analysis->result->runs.items->longest_period;
    return longest > 0 ? fmin((double)samples, fmax(cpu / seconds(longest), 1)) : (double)samples;
}

/* The binomial 95% bound, and what correcting has left. */
double sampling_error_of(const struct analysis *analysis, const struct weight *part)
{
    const struct weight *total = &weights_of(analysis)->total;
    double samples = even_samples(analysis, total->samples, total->cpu);
    double share = samples < (double)total->samples
                       ? fmin(share_of(part->cpu, total->cpu), 1)
                       : share_of((double)part->samples, (double)total->samples);
    return part->samples > 0 ? 1.96 * total->cpu * sqrt(share * (1 - share) / samples) + part->doubt
                             : NAN;
}
