#include "passes/waits/paths.h"

#define NEGLIGIBLE 16 /* a call of unknown kind is, if the wait is this many times as long */
#define MOST_CALLS_AHEAD 64

struct walker {
    const struct call *at; /* the start of this call */
    struct path *path;
    bool has_stopped;
};

/* Takes the work before the call onto the path, and goes back through the call before that. */
static void step_back(const struct trace *trace, struct walker *walker, const struct call *wait,
                      struct comparison *comparison)
{
    const struct call *call = walker->at, *before = call - 1;
    walker->path->calls[walker->path->count++] = call;
    bool is_opaque =
        call->follows && before->kind > WAIT_TRANSFER && before->spent * NEGLIGIBLE > wait->wait;
    if (call->follows && !is_opaque && walker->path->count < LONGEST_PATH) {
        bool crosses =
            call_has_waited(before) && call_at(trace, before->cause)->began < call->began;
        walker->at = crosses ? call_at(trace, before->cause) : before;
        return;
    }
    walker->has_stopped = true;
    if (gap_start(call) < comparison->since)
        return;
    comparison->since = gap_start(call);
    comparison->end = is_opaque && before->kind == WAIT_UNKNOWN          ? PATHS_UNKNOWN
                      : is_opaque || (!call->follows && !call->is_first) ? PATHS_CUT
                                                                         : PATHS_PART;
}

void compare_paths(const struct trace *trace, const struct call *wait,
                   struct comparison *comparison)
{
    struct walker late = {call_at(trace, wait->cause), &comparison->late, false},
                  waiting = {wait, &comparison->waiting, false};
    comparison->late.count = comparison->waiting.count = 0;
    comparison->since = INT64_MIN;
    while (late.at != waiting.at || late.has_stopped || waiting.has_stopped) {
        bool late_is_next =
            waiting.has_stopped || (!late.has_stopped && late.at->began >= waiting.at->began);
        struct walker *next = late_is_next ? &late : &waiting;
        if (next->has_stopped || next->at->began <= comparison->since)
            return;
        step_back(trace, next, wait, comparison);
    }
    comparison->since = late.at->began;
    comparison->end = PATHS_PART;
}

double share_since(const struct call *call, int64_t since)
{
    int64_t start = gap_start(call);
    return start >= since         ? 1
           : call->began <= since ? 0
                                  : (double)(call->began - since) / (double)(call->began - start);
}

static bool takes(const struct log_operation *of)
{
    return of->kind == OP_RECEIVE || of->kind == OP_GETS;
}

static bool gives(const struct log_operation *of)
{
    return of->posts && !takes(of);
}

static bool sends(const struct log_operation *of)
{
    return of->posts && of->kind == OP_SEND;
}

bool is_turn(const struct trace *trace, const struct call *wait,
             const struct comparison *comparison)
{
    double before = 0, of_late = 0, after = 0;
    if (wait->kind == WAIT_LATE_RECEIVER || !has_action(trace, wait, takes))
        return false;
    /* Sends at the very start of the path only pass the turn on. */
    for (size_t i = comparison->waiting.count; i--;) {
        const struct call *call = comparison->waiting.calls[i];
        before += call->work;
        if (has_action(trace, call, sends) && before * NEGLIGIBLE > wait->wait)
            return false;
    }
    for (size_t i = 0; i < comparison->late.count &&
                       comparison->late.calls[i]->lane == comparison->late.calls[0]->lane;
         i++)
        of_late += comparison->late.calls[i]->work;
    for (const struct call *call = wait + 1; call->follows && call < wait + MOST_CALLS_AHEAD;
         call++) {
        after += call->work;
        if (has_action(trace, call, gives))
            break;
    }
    return 4 * after >= MIN(of_late - before, wait->wait) && after > 0;
}
