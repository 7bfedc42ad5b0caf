/* Finds the other side of each message, and the members of each collective. */
#include <stdlib.h>

#include "passes/waits/trace.h"

/* One side of a message, in its process's sorted list. */
struct side {
    uint64_t channel; /* peer, kind and label */
    uint32_t number;
    uint32_t
        order; /* its call, and above that whether it posts: the last is the one to pair with */
};
#define POSTS (UINT32_C(1) << 31)

struct sides {
    struct side *all;
    size_t *first; /* by a process's first lane */
    size_t *end;
};

static uint64_t channel_of(uint32_t peer, unsigned kind, uint32_t label)
{
    return (uint64_t)peer << 33 | (uint64_t)kind << 32 | label;
}

static int compare_sides(const void *left, const void *right)
{
    const struct side *a = left, *b = right;
    return a->channel != b->channel ? COMPARE(a->channel, b->channel)
           : a->number != b->number ? COMPARE(a->number, b->number)
                                    : COMPARE(a->order, b->order);
}

/* A send's completion tells nothing that its post does not. A wildcard has only its completion. */
static bool is_listed(const struct log_operation *operation)
{
    return is_message(operation->kind) && (operation->posts || operation->kind == OP_RECEIVE);
}

static struct sides list_sides(const struct trace *trace)
{
    size_t count = 0, head = 0;
    LIST_EACH (action, trace->actions)
        count += is_listed(&action->of);
    struct sides sides = {NEW(struct side, count), NEW(size_t, trace->lanes.count),
                          NEW(size_t, trace->lanes.count)};
    count = 0;
    for (size_t id = 0; id < trace->lanes.count; id++) {
        const struct lane *lane = &trace->lanes.items[id];
        if (lane->process != trace->lanes.items[head].process)
            sides.first[head = id] = count;
        EACH_CALL (call, trace, lane)
            EACH_ACTION (action, trace, call)
                if (is_listed(&action->of))
                    sides.all[count++] = (struct side){
                        channel_of(action->of.peer, action->of.kind, action->of.label),
                        action->of.number,
                        id_of_call(trace, call) | (action->of.posts ? POSTS : 0)};
        sides.end[head] = count;
    }
    for (size_t id = 0; id < trace->lanes.count; id++)
        list_sort(sides.all + sides.first[id], sides.end[id] - sides.first[id], sizeof *sides.all,
                  compare_sides);
    return sides;
}

static uint32_t find_side(const struct sides *sides, size_t lane, struct side wanted)
{
    size_t low = sides->first[lane], high = sides->end[lane];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_sides(&sides->all[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct side *found = low > sides->first[lane] ? &sides->all[low - 1] : NULL;
    return found && found->channel == wanted.channel && found->number == wanted.number
               ? found->order & ~POSTS
               : NO_CALL;
}

static void pair_messages(struct trace *trace)
{
    struct sides sides = list_sides(trace);
    LIST_EACH (call, trace->calls) {
        const struct lane *lane = lane_of(trace, call);
        uint32_t rank = (uint32_t)trace->result->processes.items[lane->process].rank;
        EACH_ACTION (action, trace, call) {
            const struct log_operation *of = &action->of;
            const struct lane *peer =
                is_message(of->kind) && of->completes ? trace_peer(trace, lane, of->peer) : NULL;
            if (peer)
                action->partner = find_side(
                    &sides, (size_t)(peer - trace->lanes.items),
                    (struct side){channel_of(rank, !of->kind, of->label), of->number, UINT32_MAX});
        }
    }
    free(sides.all);
    free(sides.first);
    free(sides.end);
}

static void find_meetings(struct trace *trace)
{
    struct map known = {0};
    LIST_EACH (call, trace->calls) {
        int64_t job = trace->result->processes.items[lane_of(trace, call)->process].job;
        EACH_ACTION (action, trace, call) {
            const struct log_operation *of = &action->of;
            if (is_message(of->kind))
                continue;
            struct meeting *meeting = LIST_AT(
                trace->meetings, &known,
                KEY(job, of->label, of->number, of->peer, of->kind == OP_FINALIZE),
                {.size = of->peer, .last = NO_CALL, .root = NO_CALL, .first_exit = INT64_MAX});
            meeting->members += of->posts;
            action->partner = (uint32_t)(meeting - trace->meetings.items);
        }
    }
    map_free(&known);
}

/* Members are in the order of their lanes, so those of a node lie together. */
static void list_members(struct trace *trace)
{
    uint32_t count = 0;
    LIST_EACH (meeting, trace->meetings) {
        meeting->first_member = count;
        count += meeting->members;
        meeting->members = 0;
    }
    trace->members = NEW(struct member, count);
    LIST_EACH (call, trace->calls) {
        EACH_ACTION (action, trace, call) {
            if (is_message(action->of.kind))
                continue;
            struct meeting *meeting = &trace->meetings.items[action->partner];
            struct member *members = trace->members + meeting->first_member;
            if (action->of.posts)
                members[meeting->members++] = (struct member){id_of_call(trace, call), NO_CALL};
            if (action->of.posts &&
                (action->of.kind == OP_SPREADS || action->of.kind == OP_GATHERS))
                meeting->root = id_of_call(trace, call);
            if (action->of.completes && meeting->members &&
                call_at(trace, members[meeting->members - 1].posted)->lane == call->lane)
                members[meeting->members - 1].completed = id_of_call(trace, call);
        }
    }
}

void trace_pair(struct trace *trace)
{
    pair_messages(trace);
    find_meetings(trace);
    list_members(trace);
}
