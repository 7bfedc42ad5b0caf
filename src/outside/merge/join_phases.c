/* Where in a program two runs differ. Calls of MPI and OpenMP are counted in both, and vouch for
 * the work around them: that of a function whose own calls match, and below which none differ. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "merge/join.h"

#define MATCHING_SHARE 0.005
#define DOUBTFUL_SHARE 0.1 /* of a function's time */

enum evidence { NO_CALLS, CALLS_MATCH, CALLS_DIFFER };

/* How often a program polls depends on timing. */
static bool is_steady(const struct result_site *site)
{
    return site->construct != CONSTRUCT_TASK &&
           !text_matches(site->name, "*@([Tt]est|[Pp]robe|some|get_status)*", 0);
}

/* By the caller's name, and with "" of all. */
static struct map count_calls(const struct result *result)
{
    struct map calls = {0};
    LIST_EACH (time, result->site_times) {
        const struct result_site *site = &result->sites.items[time->site];
        const char *names[] = {"", result->functions.items[site->function].name};
        for (size_t i = 0; is_steady(site) && i < LENGTH(names); i++) {
            int64_t *sum = map_at(&calls, TEXT_KEY(names[i], site->construct));
            *sum = count_add(MAX(*sum, 0), time->calls, 1);
        }
    }
    return calls;
}

static enum evidence compare_calls(const struct map calls[2], const char *name)
{
    enum evidence evidence = NO_CALLS;
    for (enum construct construct = 0; construct < CONSTRUCT_TASK; construct++) {
        int64_t a = map_get(&calls[0], TEXT_KEY(name, construct));
        int64_t b = map_get(&calls[1], TEXT_KEY(name, construct));
        if (fabs((double)a - (double)b) > MATCHING_SHARE * (double)MAX(a, b) && a != b)
            return CALLS_DIFFER;
        evidence = a == NONE ? evidence : CALLS_MATCH;
    }
    return evidence;
}

/* Passes each difference on to the callers. False if one was never sampled, and so has none. */
static bool spread_differences(const struct result *result, uint8_t *evidence)
{
    bool *is_placed = NEW(bool, result->functions.count), are_placed = true;
    bool *has_difference = NEW(bool, result->contexts.count);
    for (size_t i = result->contexts.count; i--;) {
        const struct result_context *context = &result->contexts.items[i];
        is_placed[context->function] = true;
        has_difference[i] |= evidence[context->function] == CALLS_DIFFER;
        if (context->parent != NONE)
            has_difference[context->parent] |= has_difference[i];
    }
    for (size_t i = 0; i < result->functions.count; i++)
        are_placed &= is_placed[i] || evidence[i] != CALLS_DIFFER;
    LIST_EACH (context, result->contexts)
        if (has_difference[context - result->contexts.items])
            evidence[context->function] = CALLS_DIFFER;
    free(has_difference);
    free(is_placed);
    return are_placed;
}

/* Returns whether any function is vouched for. */
static bool mark_functions(struct result *result, const uint8_t *evidence)
{
    bool *is_vouched = NEW(bool, result->contexts.count), any = false;
    double(*times)[2] = memory_new(result->functions.count, sizeof *times);
    LIST_EACH (context, result->contexts)
        is_vouched[context - result->contexts.items] =
            context->parent != NONE &&
            (is_vouched[context->parent] || evidence[context->function] == CALLS_MATCH);
    LIST_EACH (sample, result->samples)
        times[result->contexts.items[sample->context].function][is_vouched[sample->context]] +=
            (double)sample->cpu;
    LIST_EACH (function, result->functions) {
        const double *own = times[function - result->functions.items];
        function->work_differs = own[false] > DOUBTFUL_SHARE * own[true];
        any |= !function->work_differs && own[true] > 0 && function->kind == FUNCTION_CODE;
    }
    free(times);
    free(is_vouched);
    return any;
}

enum difference join_compare_calls(struct result *native, const struct result *counted,
                                   const char **culprit)
{
    struct map calls[] = {count_calls(native), count_calls(counted)};
    enum difference difference = DIFFERS_NOWHERE;
    if (compare_calls(calls, "") == CALLS_DIFFER) {
        uint8_t *evidence = NEW(uint8_t, native->functions.count);
        *culprit = NULL;
        LIST_EACH (function, native->functions) {
            enum evidence own = compare_calls(calls, function->name);
            evidence[function - native->functions.items] = (uint8_t)own;
            *culprit = own == CALLS_DIFFER && !*culprit ? function->name : *culprit;
        }
        difference =
            *culprit && spread_differences(native, evidence) && mark_functions(native, evidence)
                ? DIFFERS_IN_PART
                : DIFFERS_ANYWHERE;
        free(evidence);
    }
    map_free(&calls[0]);
    map_free(&calls[1]);
    return difference;
}
