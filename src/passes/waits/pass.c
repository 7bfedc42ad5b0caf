/* Why ranks wait: from the logs of their MPI calls to wait states, their causes and a replay. */
#include "merge/review.h"
#include "passes/waits/trace.h"
#include "passes/waits/waits.h"

static void review(const struct review *review, void *trace)
{
    ((struct trace *)trace)->result = review->result;
    trace_analyse(trace);
}

const struct source waits_pass = {
    .merge_size = sizeof(struct trace),
    .fold = fold_log,
    .review = review,
    .describe_regions = describe_replay,
    .rules = RULES({rule_waiting_ranks, UNSEEN_OPENMP}, {rule_communication, UNSEEN_OPENMP}),
    .views =
        VIEWS(&waits_view, &delays_view, &critical_path_view, &calls_view, &call_messages_view),
};
