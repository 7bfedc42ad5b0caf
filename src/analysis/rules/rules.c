#include "analysis/rules/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

double notable_gain(const struct analysis *analysis, double share)
{
    double gain = fmin(share, 1) * analysis_region(analysis)->elapsed_s;
    return share >= NOTABLE_SHARE && gain >= NOTABLE_SECONDS ? gain : 0;
}

bool has_finding(const struct analysis *analysis, const char *kind)
{
    LIST_EACH (finding, analysis->findings)
        if (!strcmp(finding->kind, kind))
            return true;
    return false;
}

bool is_counted_thread(const struct result *result, int64_t thread)
{
    const struct result_thread *row = &result->threads.items[thread];
    const struct result_pool *pool = result_pool_of(result, row->process);
    return row->role != ROLE_OTHER &&
           (pool ? pool->first_rank : result->processes.items[row->process].job) != NONE;
}

const char *duration_text(struct analysis *analysis, double time)
{
    return analysis_keep(analysis, text_duration(time));
}

bool is_system_library(const struct result *result, int64_t function)
{
    static const char *const prefixes[] = {
        "libc.",       "libc-",       "libm.",      "libm-",     "libmvec",
        "linux-vdso",  "libpthread",  "ld-",        "libstdc++", "libgfortran",
        "libgomp",     "libomp",      "libcublas",  "libcufft",  "libcudnn",
        "libcusparse", "libcusolver", "librocblas", "librocfft"};
    const char *name =
        path_base(result->modules.items[result->functions.items[function].module].path);
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return true;
    return false;
}

int64_t editable_context(const struct result *result, int64_t leaf)
{
    int64_t first = code_context(result, leaf);
    for (int64_t at = first; at != NONE;
         at = code_context(result, result->contexts.items[at].parent))
        if (!is_system_library(result, result->contexts.items[at].function))
            return at;
    return first;
}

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
    return place.line == NONE ? function_row(result, function).place : place;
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
