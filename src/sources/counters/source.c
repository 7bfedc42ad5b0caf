/* Events: read from the CPU's counters, or counted or simulated in their place. */
#include "analysis/conclusions.h"
#include "merge/review.h"
#include "sources/counters/counters.h"
#include "sources/counters/sums.h"

static void warn_of_counting(const struct analysis *analysis, struct conclusions *conclusions)
{
    if (analysis->result->runs.items->kind != RUN_COUNTED && result_counts_events(analysis->result))
        add_warning(conclusions, PERTURBED_CODE, PERTURBED);
}

const struct source counters_source = {
    .losses = LOSSES(
        LOSS_KIND(EVENT_PLAN,
                  "A process could not read which events to measure. Leave " PLAN_VARIABLE
                  " as eaves set it, and use one version of eaves on all nodes."),
        LOSS_KIND(EVENT_CPU, "Some processes ran on another CPU model than the one that the events "
                             "were chosen for, and read no counters. Use `LAUNCHER eaves run`."),
        LOSS_KIND(EVENT_OPEN,
                  "Some threads could not open their counters, and their events are n/a. Raise the "
                  "hard `ulimit -n`, or check kernel.perf_event_paranoid there."),
        LOSS_KIND(EVENT_CLOSED, "The events are incomplete: the program closed a counter's "
                                "descriptor, or another tool took the counter."),
        LOSS_KIND(EVENT_NOT_COUNTED,
                  "A process could not count its events, which are n/a. " COUNTING_NEEDS),
        LOSS_KIND(MARKER_RUNNING,
                  "A marker was started or reset while it ran. A second start moves the visit's "
                  "beginning, and such a reset is ignored.",
                  .is_harmless = true)),
    .merge_size = sizeof(int64_t),
    .fold = fold_events,
    .review = review_events,
    .describe_regions = add_events_to_regions,
    .describe_threads = add_events_to_threads,
    .describe_functions = add_events_to_functions,
    .warn = warn_of_counting,
    .views = VIEWS(&counters_view, &events_view),
    .summarise = summarise_counters,
};
