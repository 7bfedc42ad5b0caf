#include "analysis/culprits.h"

#include <stdlib.h>

static struct place highest_line(const struct result *result, const double *scores,
                                 int64_t function)
{
    struct map lines = {0};
    double *sums = NEW(double, result->contexts.count), highest = -INFINITY;
    struct place place = {0};
    LIST_EACH (context, result->contexts) {
        if (context->function != function)
            continue;
        int64_t id = context - result->contexts.items,
                *first = map_at(&lines, KEY(context->file, context->line));
        *first = *first == NONE ? id : *first;
        sums[*first] += scores[id];
        if (sums[*first] > highest) {
            highest = sums[*first];
            place = place_at(result, function, context->file, context->line);
        }
    }
    map_free(&lines);
    free(sums);
    return place.line == NONE ? function_place(result, function) : place;
}

struct culprit find_culprit(const struct analysis *analysis, sample_score *score,
                            const void *argument)
{
    const struct result *result = analysis->result;
    double *by_context = NEW(double, result->contexts.count);
    double *by_function = NEW(double, result->functions.count);
    double *by_leaf = NEW(double, result->contexts.count);
    LIST_EACH (sample, result->samples)
        if (selects_thread(analysis, sample->thread) && is_in_focus(analysis, sample->region_set))
            by_leaf[sample->context] += score(analysis, sample, argument);
    for (int64_t leaf = 0; leaf < (int64_t)result->contexts.count; leaf++) {
        int64_t context = by_leaf[leaf] != 0 ? editable_context(result, leaf) : NONE;
        if (context != NONE) {
            by_context[context] += by_leaf[leaf];
            by_function[result->contexts.items[context].function] += by_leaf[leaf];
        }
    }
    free(by_leaf);
    int64_t best = 0;
    for (int64_t function = 0; function < (int64_t)result->functions.count; function++)
        best = by_function[function] > by_function[best] ? function : best;
    struct culprit culprit = {{NULL, NULL, NONE}, by_function[best]};
    if (culprit.score > 0)
        culprit.place = highest_line(result, by_context, best);
    free(by_function);
    free(by_context);
    return culprit;
}

double useful_cpu(const struct analysis *analysis, const struct result_sample *sample,
                  const void *unused)
{
    (void)analysis, (void)unused;
    return sample_is_useful(sample) ? seconds(sample->cpu) : 0;
}
