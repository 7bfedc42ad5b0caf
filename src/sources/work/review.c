/* Says what a counted run did not count. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/review.h"
#include "sources/work/work.h"

#define NOTABLE_LOADING (100 * MILLISECOND)

/* Time outside the cache is expected outside the region that was asked for. */
static int64_t settle_uncounted_time(struct result *result)
{
    int64_t total = 0;
    id_list scope = result_counted_sets(result);
    LIST_EACH (row, result->work) {
        if (result->runs.items->counted_region && !id_list_has(&scope, row->region_set))
            row->uncounted = 0;
        total += row->uncounted;
    }
    free(scope.items);
    return total;
}

static void review_scope(struct result *result, const struct count_census *census)
{
    const char *region = result->runs.items->counted_region;
    struct nearest nearest = {.wanted = region};
    if (region)
        LIST_EACH (seen, result->regions)
            nearest_consider(&nearest, seen->name);
    if (nearest.found && strcmp(nearest.found, region) != 0)
        result_warn(result, WARNING("nothing_counted"),
                    "Nothing was counted, because the run has no region \"%.80s\"; did you mean "
                    "\"%.80s\"?",
                    region, nearest.found);
    if (!census->chosen)
        result_warn(result, WARNING("nothing_counted"),
                    "Nothing was counted, because --count-ranks names no rank of this run.");
    if (census->counted < census->chosen)
        result_warn(result, WARNING("not_counted"),
                    "%ld process%s could not be counted, and ran natively. " COUNTING_NEEDS,
                    census->chosen - census->counted,
                    census->chosen - census->counted == 1 ? "" : "es");
}

static void review_loading(struct result *result)
{
    int64_t longest = 0;
    LIST_EACH (sample, result->samples) {
        const struct result_context *context = &result->contexts.items[sample->context];
        if (!strcmp(result->functions.items[context->function].name, LOADING_NAME))
            longest = MAX(longest, sample->cpu);
    }
    if (longest > NOTABLE_LOADING && !result->runs.items->counted_region)
        result_warn(result, WARNING("uncounted_loading"),
                    "Loading the program and its libraries' constructors took %.2f s, and ran "
                    "before counting began.",
                    (double)longest / SECOND);
}

void review_counts(const struct review *review, void *own)
{
    struct result *result = review->result;
    struct result_run *run = result->runs.items;
    const struct count_census *census = &((struct work_merge *)own)->census;
    blocks_free(&((struct work_merge *)own)->blocks);
    if (!census->asked && !census->with_totals)
        return;
    if (census->asked) {
        run->kind = census->counted ? RUN_COUNTED : RUN_NATIVE;
        run->counts_complete = run->complete && census->counted == census->chosen;
        review_scope(result, census);
        review_loading(result);
    }
    run->exact_masks = true;
    LIST_EACH (row, result->work)
        run->exact_masks &=
            !row->work.of[WORK_DOUBTED_OPERATIONS] && !row->work.of[WORK_DOUBTED_BYTES];
    int64_t uncounted = settle_uncounted_time(result);
    if (uncounted)
        result_warn(result, MISSING("uncounted_time"),
                    "About %.3f s of CPU time ran without being counted. %s",
                    (double)uncounted / SECOND,
                    census->asked ? "The counts of the functions, loops and regions where it fell "
                                    "are marked as partial."
                                  : "The events lack its work.");
}
