/* The last steps of a merge, which need all processes. Not thread-safe. */
#pragma once

#include "base/map.h"
#include "model/source.h"
#include "result/result.h"
#include "segment/layout.h"

/* The codes of the warnings that other code looks for. */
#define MISSING_RANKS_CODE "missing_ranks"
#define PLAN_NOTE_CODE "event_plan"

/* What a source's review is given. The core's own has been made. */
struct review {
    struct result *result;
    bool may_copy_source; /* the user did not ask to leave its text out */
};

/* Decides whose times make the efficiencies, and groups ranks into jobs. */
void review_jobs(struct result *result);

/* For a run without MPI. Where `has_jobs`, those stand, unless workers ran side by side. */
void review_crew(struct result *result, bool has_jobs);

/* Warns of processes and regions that are missing or doubtful. */
void review_gaps(struct result *result);

/* `user_cpu` is what the kernel charged to the commands. */
void review_unseen_processes(struct result *result, int64_t user_cpu);

extern const struct loss_kind core_losses[];
void review_losses(struct result *result, const uint64_t losses[LOSS_COUNT], uint64_t full_shares);
/* Whether the warning is about something that the runtime could not measure. */
bool is_warning_of_loss(const struct result_warning *warning);

/* Of a context, by the outermost function on its path that tells. */
enum whereabouts { ELSEWHERE, IN_UNTIMED_CALL, IN_CALL, IN_INTERNALS };

/* A library that is linked in statically cannot be interposed, but its symbols give it away. */
struct watched_library {
    const char *name, *remedy;
    enum construct construct;
    struct warning_kind warning;
    enum whereabouts (*place)(const struct result *result, const struct result_function *function);
};
void review_untimed_samples(struct result *result, const struct watched_library *library);

#define COUNTING_NEEDS                                                                           \
    "Counting needs x86-64 with XSAVE and no shadow stack, Zydis on every node, memory that is " \
    "both writable and executable, a hard `ulimit -v` and `ulimit -d` of 32 GB, and a build "    \
    "without the thread and memory sanitizers."

/* From KEY(node, pid) to the last program of that process. The caller frees it. */
static inline struct map processes_by_pid(const struct result *result)
{
    struct map by_pid = {0};
    LIST_EACH (process, result->processes)
        *map_at(&by_pid, KEY(process->node, process->pid)) = process - result->processes.items;
    return by_pid;
}
