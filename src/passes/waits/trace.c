#include "passes/waits/trace.h"

#include <stdlib.h>

#include "result/known_code.h"

struct lane *trace_add_lane(struct trace *trace, struct lane lane)
{
    lane.first_call = lane.end_call = (uint32_t)trace->calls.count;
    lane.first_spot = lane.end_spot = (uint32_t)trace->spots.count;
    *LIST_ADD(trace->lanes) = lane;
    return &trace->lanes.items[trace->lanes.count - 1];
}

uint32_t trace_add_spot(struct trace *trace, struct spot spot)
{
    *LIST_ADD(trace->spots) = spot;
    return trace->lanes.items[trace->lanes.count - 1].end_spot++;
}

void trace_add_call(struct trace *trace, struct call call)
{
    call.lane = (uint32_t)trace->lanes.count - 1;
    call.first_operation = (uint32_t)trace->actions.count;
    call.first_sample = (uint32_t)trace->parts.count;
    call.cause = call.ideal_cause = NO_CALL;
    *LIST_ADD(trace->calls) = call;
    trace->lanes.items[call.lane].end_call++;
}

void trace_add_operation(struct trace *trace, struct log_operation operation)
{
    *LIST_ADD(trace->actions) = (struct action){operation, NO_CALL};
}

static struct activity activity_at(const struct result *result, int64_t leaf, int64_t region_set,
                                   enum cause cause)
{
    int64_t context = blamed_context(result, leaf);
    return (struct activity){context, region_set, cause, result->contexts.items[context].function};
}

uint32_t trace_activity(struct trace *trace, int64_t leaf, int64_t region_set, enum cause cause)
{
    const struct activity *activity =
        LIST_AT(trace->activities, &trace->activity_ids, KEY(leaf, region_set, cause),
                activity_at(trace->result, leaf, region_set, cause));
    return (uint32_t)(activity - trace->activities.items);
}

const struct lane *trace_peer(const struct trace *trace, const struct lane *lane, uint32_t rank)
{
    int64_t id =
        map_get(&trace->lane_of_rank, KEY(trace->result->processes.items[lane->process].job, rank));
    return id == NONE ? NULL : &trace->lanes.items[id];
}

/* A whole log is sampled too where its partners' are cut, so it needs the same bar. */
static void index_lanes(struct trace *trace)
{
    struct map clocks = {0}, absent = {0};
    int64_t missing = 0;
    float heavy = 0;
    LIST_EACH (lane, trace->lanes) {
        const struct result_process *process = &trace->result->processes.items[lane->process];
        int64_t *first = map_at(&trace->lane_of_rank, KEY(process->job, process->rank));
        bool is_first = *first == NONE && !lane->is_lost;
        missing += (++*map_at(&absent, KEY(process->job)) ? 0 : process->world_size) - is_first;
        *first = is_first ? lane - trace->lanes.items : *first;
        int64_t *clock = map_at(&clocks, KEY(process->job, process->node));
        lane->clock = (uint32_t)(*clock = *clock == NONE ? (int64_t)clocks.count - 1 : *clock);
        trace->is_cut |= lane->is_cut;
        heavy = MAX(heavy, lane->heavy);
    }
    LIST_EACH (lane, trace->lanes)
        lane->heavy = lane->is_cut ? lane->heavy : heavy;
    trace->lacks_ranks = missing > 0;
    map_free(&clocks);
    map_free(&absent);
}

static bool has_any_log(const struct trace *trace)
{
    LIST_EACH (lane, trace->lanes)
        if (!lane->is_lost)
            return true;
    return false;
}

void trace_analyse(struct trace *trace)
{
    static void (*const steps[])(struct trace *) = {
        index_lanes,    trace_pair,  trace_align_clocks,         trace_classify, trace_replay,
        trace_estimate, trace_blame, trace_follow_critical_path, trace_excerpt};
    *LIST_ADD(trace->calls) = (struct call){.first_operation = (uint32_t)trace->actions.count,
                                            .first_sample = (uint32_t)trace->parts.count};
    trace->calls.count--;
    bool is_possible =
        has_any_log(trace) && !(trace->result->runs.items->unseen & (UNSEEN_MPI | UNSEEN_TIES));
    for (size_t i = 0; is_possible && i < LENGTH(steps); i++) {
        progress("finding why ranks wait", i, LENGTH(steps));
        steps[i](trace);
    }
    progress(NULL, 0, 0);
    void *lists[] = {trace->lanes.items,       trace->spots.items,    trace->calls.items,
                     trace->actions.items,     trace->parts.items,    trace->activities.items,
                     trace->node_clocks.items, trace->meetings.items, trace->members};
    for (size_t i = 0; i < LENGTH(lists); i++)
        free(lists[i]);
    map_free(&trace->activity_ids);
    map_free(&trace->lane_of_rank);
}
