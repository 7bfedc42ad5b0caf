/* Chooses the calls that a result keeps for timelines: of a few ranks, the longest calls and pieces
 * of work in the whole run, and all calls in a few windows. Their number does not grow with time.
 */
#include <stdlib.h>

#include "passes/waits/trace.h"

#define CALLS_VARIABLE "EAVES_TIMELINE_CALLS"
#define MOST_LANES 32
#define MOST_GUILTY 8
#define COMMON_CALLS 2048
#define CALLS_OF_LANE 256
#define WINDOWS 4

struct ranked {
    uint64_t key;
    uint32_t call;
};
typedef LIST(struct ranked) ranking;

static int compare_longer(const void *a, const void *b)
{
    return COMPARE(((const struct result_delay *)b)->of_process,
                   ((const struct result_delay *)a)->of_process);
}

/* Those that cause the most waiting, and then the lowest ranks. */
static bool *choose_processes(const struct trace *trace)
{
    struct result *result = trace->result;
    bool *is_shown = NEW(bool, result->processes.count);
    int64_t guilty = 0;
    LIST_SORT(result->delays, compare_longer);
    LIST_EACH (delay, result->delays) {
        if (delay->process == NONE || guilty == MOST_GUILTY || is_shown[delay->process] ||
            result->processes.items[delay->process].rank < MOST_LANES - MOST_GUILTY)
            continue;
        is_shown[delay->process] = true;
        guilty++;
    }
    int64_t count = guilty;
    LIST_EACH (process, result->processes) {
        bool *shown = &is_shown[process - result->processes.items];
        if (process->rank != NONE && process->rank < MOST_LANES - guilty && !*shown &&
            count++ < MOST_LANES)
            *shown = true;
    }
    return is_shown;
}

static size_t room_for(size_t lanes)
{
    const char *asked = getenv(CALLS_VARIABLE);
    long calls = asked ? strtol(asked, NULL, 10) : 0;
    return calls > 0 ? (size_t)calls : COMMON_CALLS + CALLS_OF_LANE * lanes;
}

/* One more than its row, for each call that is kept. At first any number that is not 0. */
static uint32_t *choose_calls(const struct trace *trace, const bool *is_shown)
{
    uint32_t *rows = NEW(uint32_t, trace->calls.count + 1);
    ranking by_length = {0}, by_time = {0};
    size_t lanes = 0;
    LIST_EACH (lane, trace->lanes) {
        if (!lane->is_main || !is_shown[lane->process])
            continue;
        lanes++;
        EACH_CALL (call, trace, lane) {
            *LIST_ADD(by_length) =
                (struct ranked){~(uint64_t)MAX((int64_t)call->work, call->ended - call->began),
                                id_of_call(trace, call)};
            if (call->is_in_window)
                *LIST_ADD(by_time) =
                    (struct ranked){(uint64_t)MAX(call->began, 0), id_of_call(trace, call)};
        }
    }
    size_t room = room_for(lanes), longest = by_length.count <= room ? room : room / 2;
    size_t each = MIN(room / 2, by_time.count) / WINDOWS;
    LIST_SORT(by_length, list_compare_keys);
    LIST_SORT(by_time, list_compare_keys);
    for (size_t i = 0; i < MIN(longest, by_length.count); i++)
        rows[by_length.items[i].call] = 1;
    for (size_t window = 0; window < WINDOWS; window++)
        for (size_t i = 0; i < each; i++)
            rows[by_time.items[(2 * window + 1) * by_time.count / 2 / WINDOWS - each / 2 + i]
                     .call] = 1;
    free(by_length.items);
    free(by_time.items);
    return rows;
}

/* NULL unless samples cover most of the work, and no more than that. */
static const struct activity *main_activity(const struct trace *trace, const struct call *call)
{
    const struct activity *best = NULL;
    double most = 0, all = 0;
    EACH_PART (part, trace, call) {
        const struct activity *activity = &trace->activities.items[part->activity];
        double time = 0;
        EACH_PART (other, trace, call)
            time += trace->activities.items[other->activity].function == activity->function &&
                            trace->activities.items[other->activity].cause == activity->cause
                        ? other->time
                        : 0;
        best = time > most ? activity : best;
        most = MAX(most, time);
        all += part->time;
    }
    return 2 * all >= call->work && all <= 8 * call->work ? best : NULL;
}

static void add_call(struct trace *trace, const struct call *call, bool follows)
{
    const struct activity *activity = main_activity(trace, call);
    *LIST_ADD(trace->result->logged_calls) = (struct result_logged_call){
        .process = lane_of(trace, call)->process,
        .site = spot_of(trace, call)->site,
        .began = MAX(call->began, 0),
        .length = call->ended - call->began,
        .work = whole_time(call->work),
        .context = activity ? activity->context : NONE,
        .cause = activity ? activity->cause : NONE,
        .kind = MIN(call->kind, WAIT_UNKNOWN),
        .wait = whole_time(call->wait),
        .late_process =
            call_has_waited(call) ? lane_of(trace, call_at(trace, call->cause))->process : NONE,
        .follows = follows};
}

void trace_excerpt(struct trace *trace)
{
    struct result *result = trace->result;
    bool *is_shown = choose_processes(trace);
    uint32_t *rows = choose_calls(trace, is_shown);
    for (uint32_t id = 0; id < trace->calls.count; id++) {
        if (!rows[id])
            continue;
        add_call(trace, call_at(trace, id), call_at(trace, id)->follows && rows[id - 1]);
        rows[id] = (uint32_t)result->logged_calls.count;
    }
    for (uint32_t id = 0;
         id < trace->calls.count && result->logged_messages.count < 2 * result->logged_calls.count;
         id++) {
        if (!rows[id])
            continue;
        EACH_ACTION (action, trace, call_at(trace, id))
            if (action->of.kind == OP_RECEIVE && action->partner != NO_CALL &&
                rows[action->partner])
                *LIST_ADD(result->logged_messages) = (struct result_logged_message){
                    rows[action->partner] - 1, rows[id] - 1, whole_time(action->of.bytes)};
    }
    free(is_shown);
    free(rows);
}
