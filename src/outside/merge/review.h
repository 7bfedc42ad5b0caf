/* The last steps of a merge, which need all processes. */
#pragma once

#include "result/result.h"
#include "segment/layout.h"

/* Decides whose times make the efficiencies, and groups ranks into jobs. */
void review_jobs(struct result *result);

/* Warns of all that is missing or doubtful, and clears `complete` where data is missing. */
void review_gaps(struct result *result);
/* Looks for evidence of work or waiting that was not seen. `user_cpu` is what the kernel charged to
 * the commands. */
void review_unseen(struct result *result, int64_t user_cpu);
void review_losses(struct result *result, const uint64_t losses[LOSS_COUNT], uint64_t full_shares);

/* Whether the warning is about something that the runtime could not measure. */
bool is_warning_of_loss(const char *text);

#define COUNTING_NEEDS                                                                           \
    "Counting needs x86-64 with XSAVE and no shadow stack, Zydis on every node, memory that is " \
    "both writable and executable, a hard `ulimit -v` and `ulimit -d` of 32 GB, and a build "    \
    "without the thread and memory sanitizers."

/* Of processes: in a counted run; of the ranks to count; and counted. */
struct count_census {
    int64_t asked, chosen, counted;
    int64_t with_totals; /* counted for the sake of events */
    int64_t corrected;   /* whose times are to be */
    int64_t cycle;       /* the shortest that they measured, in picoseconds */
};

/* After all that can make a result partial. */
void review_counts(struct result *result, const struct count_census *census);

/* Copies the hot lines, and those around them, from the source files that are still there. */
void review_sources(struct result *result);

/* How that warning starts. */
#define MISSING_RANKS "No data came from"
