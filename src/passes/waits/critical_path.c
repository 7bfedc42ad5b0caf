/* The longest chain of work in the replay, back from each job's end. With cut logs it is followed
 * through each stretch that is left, and its short pieces of work stand for those that are not. */
#include <stdlib.h>

#include "passes/waits/sheet.h"

/* The last of a run of calls of known kind. */
struct stretch {
    uint64_t end; /* with the sign bit turned, to sort as a key */
    uint32_t call;
};
typedef LIST(struct stretch) stretch_list;

struct walk {
    struct trace *trace;
    struct sheet light, heavy;
    double light_work, heavy_work, scale;
    int64_t region_set; /* for work without samples */
    struct map rows;
};

static uint64_t key_of(int64_t time)
{
    return (uint64_t)time ^ UINT64_C(1) << 63;
}

static bool is_known(const struct call *call)
{
    return call->kind != WAIT_UNSEEN;
}

static int64_t job_of(const struct trace *trace, const struct lane *lane)
{
    return trace->result->processes.items[lane->process].job;
}

static stretch_list list_stretches(const struct trace *trace, int64_t job)
{
    stretch_list stretches = {0};
    LIST_EACH (lane, trace->lanes)
        if (lane->is_main && job_of(trace, lane) == job)
            EACH_CALL (call, trace, lane)
                if (is_known(call) && (!call[1].follows || !is_known(call + 1)))
                    *LIST_ADD(stretches) =
                        (struct stretch){key_of(call->ended), id_of_call(trace, call)};
    LIST_SORT(stretches, list_compare_keys);
    return stretches;
}

static void add_work(struct walk *walk, const struct call *call)
{
    bool is_heavy = call->work >= lane_of(walk->trace, call)->heavy;
    if (!is_heavy && !call->is_in_window)
        return;
    sheet_add(is_heavy ? &walk->heavy : &walk->light, call, 1);
    *(is_heavy ? &walk->heavy_work : &walk->light_work) += call->work;
    if (!call_is_finalize(walk->trace, call) && walk->region_set == NONE)
        walk->region_set = spot_of(walk->trace, call)->region_set;
}

/* A call is passed only once, whatever circles a damaged log may have. */
static void follow(struct walk *walk, const stretch_list *stretches)
{
    struct trace *trace = walk->trace;
    for (const struct stretch *from = LIST_FLOOR(*stretches, UINT64_MAX); from;) {
        struct call *call = call_at(trace, from->call);
        for (uint32_t late; (late = call->ideal_cause) != NO_CALL; call--) {
            call->ideal_cause = NO_CALL;
            add_work(walk, call = call_at(trace, late));
            if (!call->follows || !is_known(call - 1))
                break;
        }
        if (call->is_first && !trace->is_cut)
            return;
        const struct stretch *earlier = LIST_FLOOR(*stretches, key_of(gap_start(call)));
        from = earlier && earlier >= from ? (from == stretches->items ? NULL : from - 1) : earlier;
    }
}

static void add_row(uint32_t id, double time, void *argument)
{
    struct walk *walk = argument;
    struct result *result = walk->trace->result;
    struct activity activity =
        id == NO_ACTIVITY ? (struct activity){NONE, walk->region_set, CAUSE_COMPUTING, NONE}
                          : walk->trace->activities.items[id];
    if (activity.region_set == NONE)
        return;
    struct result_critical_part *row =
        LIST_AT(result->critical_path, &walk->rows,
                KEY(activity.function, activity.region_set, activity.cause),
                {activity.context, activity.region_set, activity.cause, 0});
    row->time = count_add(row->time, whole_time(time * walk->scale), 1);
}

static double ideal_length(const struct result *result, int64_t job)
{
    double sum = 0, ranks = 0;
    LIST_EACH (time, result->process_times) {
        if (time->region == GLOBAL_REGION && result->processes.items[time->process].job == job) {
            sum += (double)time->elapsed - time->ideal_saving;
            ranks++;
        }
    }
    return sum / MAX(ranks, 1);
}

void trace_follow_critical_path(struct trace *trace)
{
    struct walk walk = {trace, sheet_new(trace), sheet_new(trace), .region_set = NONE};
    struct map jobs = {0};
    LIST_EACH (lane, trace->lanes) {
        if (!trace->result->runs.items->replay || ++*map_at(&jobs, KEY(job_of(trace, lane))))
            continue;
        stretch_list stretches = list_stretches(trace, job_of(trace, lane));
        walk.light_work = walk.heavy_work = 0;
        follow(&walk, &stretches);
        free(stretches.items);
        walk.scale = 1;
        sheet_settle(&walk.heavy, add_row, &walk);
        walk.scale = MAX(ideal_length(trace->result, job_of(trace, lane)) - walk.heavy_work, 0) /
                     MAX(walk.light_work, 1);
        sheet_settle(&walk.light, add_row, &walk);
        sheet_empty(&walk.heavy);
        sheet_empty(&walk.light);
    }
    sheet_free(&walk.light);
    sheet_free(&walk.heavy);
    map_free(&walk.rows);
    map_free(&jobs);
}
