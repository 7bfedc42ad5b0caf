/* Runs the calls again on an ideal network, where a message arrives as it is sent and MPI itself
 * takes no time. The work between calls stays as it was, and so does each dependence that held a
 * call up. Where a log has a hole, a lane keeps the lead that it had. */
#include <stdlib.h>

#include "passes/waits/trace.h"

struct progress {
    uint32_t next;   /* call */
    uint32_t wanted; /* it is on the stack until `next` is this; else 0 */
    int64_t lead;    /* the real end of the call before, less the ideal one */
};

struct arrivals {
    uint32_t known; /* members */
    uint32_t last;
};

struct replay {
    struct trace *trace;
    struct progress *lanes;
    struct arrivals *meetings;
    int64_t *starts; /* ideal, of each call up to a lane's next */
    LIST(uint32_t) stack;
};

/* A lane that is on the stack is waiting itself: such a circle comes of a wrong pair or clock. */
static int64_t start_of(const struct replay *replay, uint32_t id)
{
    const struct call *call = call_at(replay->trace, id);
    const struct progress *lane = &replay->lanes[call->lane];
    return id <= lane->next ? replay->starts[id] : call->began - lane->lead;
}

/* False if that call's lane has been put on the stack, to get there first. */
static bool is_ready(struct replay *replay, uint32_t id)
{
    uint32_t lane = call_at(replay->trace, id)->lane;
    if (id <= replay->lanes[lane].next || replay->lanes[lane].wanted)
        return true;
    replay->lanes[lane].wanted = id;
    *LIST_ADD(replay->stack) = lane;
    return false;
}

static bool depend(struct replay *replay, uint32_t *latest, uint32_t other)
{
    if (other == NO_CALL)
        return true;
    if (!is_ready(replay, other))
        return false;
    *latest = start_of(replay, other) > start_of(replay, *latest) ? other : *latest;
    return true;
}

static bool depend_on_all(struct replay *replay, uint32_t *latest, uint32_t id)
{
    const struct meeting *meeting = &replay->trace->meetings.items[id];
    struct arrivals *arrivals = &replay->meetings[id];
    const struct member *members = replay->trace->members + meeting->first_member;
    if (!arrivals->known)
        arrivals->last = *latest;
    for (; arrivals->known < meeting->members; arrivals->known++)
        if (!depend(replay, &arrivals->last, members[arrivals->known].posted))
            return false;
    return depend(replay, latest, arrivals->last);
}

/* Sets the call whose start ends this one, which may be itself. */
static bool find_latest(struct replay *replay, const struct call *call, uint32_t *latest)
{
    bool is_known = depend(replay, latest, call->cause);
    EACH_ACTION (action, replay->trace, call) {
        unsigned kind = action->of.kind;
        if (!is_known || !action->of.completes)
            continue;
        if (kind == OP_RECEIVE)
            is_known = depend(replay, latest, action->partner);
        else if (kind == OP_GETS && action->of.bytes > 0)
            is_known = depend(replay, latest, replay->trace->meetings.items[action->partner].root);
        else if (kind == OP_ALL || kind == OP_FINALIZE ||
                 (kind == OP_GATHERS && action->of.bytes > 0))
            is_known = depend_on_all(replay, latest, action->partner);
    }
    return is_known;
}

static void step(struct replay *replay, uint32_t lane)
{
    struct progress *progress = &replay->lanes[lane];
    uint32_t id = progress->next, latest = id;
    struct call *call = call_at(replay->trace, id);
    bool is_known = call->kind <= WAIT_TRANSFER;
    if (is_known && !find_latest(replay, call, &latest))
        return;
    int64_t end =
        is_known ? start_of(replay, latest) : replay->starts[id] + call->ended - call->began;
    call->ideal = (float)(end - replay->starts[id]);
    call->ideal_cause = latest;
    progress->lead = call->ended - end;
    if (++progress->next < lane_of(replay->trace, call)->end_call)
        replay->starts[id + 1] =
            call[1].follows ? end + (int64_t)call[1].work : call[1].began - progress->lead;
}

void trace_replay(struct trace *trace)
{
    struct replay replay = {trace, NEW(struct progress, trace->lanes.count),
                            NEW(struct arrivals, trace->meetings.count),
                            .starts = NEW(int64_t, trace->calls.count + 1)};
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        const struct lane *lane = &trace->lanes.items[id];
        const struct call *first = call_at(trace, lane->first_call);
        replay.lanes[id].next = lane->first_call;
        if (lane->end_call > lane->first_call)
            replay.starts[lane->first_call] = first->is_first && lane->is_main
                                                  ? lane->started + (int64_t)first->work
                                                  : first->began;
    }
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        replay.lanes[id].wanted = trace->lanes.items[id].end_call;
        for (*LIST_ADD(replay.stack) = id; replay.stack.count;) {
            uint32_t lane = replay.stack.items[replay.stack.count - 1];
            if (replay.lanes[lane].next < replay.lanes[lane].wanted) {
                step(&replay, lane);
            } else {
                replay.lanes[lane].wanted = 0;
                replay.stack.count--;
            }
        }
    }
    free(replay.lanes);
    free(replay.meetings);
    free(replay.starts);
    free(replay.stack.items);
}
