#include "passes/timeline/lanes.h"

#include <stdlib.h>

#include "analysis/places.h"
#include "base/text.h"

#define DORMANT_SHARE 0.01 /* of the run's length */

struct member {
    int64_t rank, last_rank, process, thread;
};
typedef LIST(struct member) member_list;

/* As unsigned, NONE comes after every rank. A pool comes before the ranks in its range. */
static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->rank != b->rank)
        return COMPARE((uint64_t)a->rank, (uint64_t)b->rank);
    if (a->last_rank != b->last_rank)
        return COMPARE(b->last_rank, a->last_rank);
    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->thread, b->thread);
}

static member_list find_members(const struct result *result)
{
    member_list members = {0};
    for (int64_t id = 0; id < (int64_t)result->threads.count; id++) {
        const struct result_thread *thread = &result->threads.items[id];
        const struct result_pool *pool = result_pool_of(result, thread->process);
        int64_t rank = result->processes.items[thread->process].rank;
        double cpu = (double)thread->cpu / (double)result_thread_weight(result, id);
        if (is_counted_thread(result, id) ||
            cpu >= DORMANT_SHARE * (double)result->runs.items->elapsed)
            *LIST_ADD(members) = (struct member){
                pool ? pool->first_rank : rank, pool ? pool->last_rank : rank, thread->process, id};
    }
    LIST_SORT(members, compare_members);
    return members;
}

/* `place` counts a process's threads, and is NONE if it has one lane. */
static char *name_of(const struct result *result, const struct lane *lane,
                     const struct member *first, int64_t place)
{
    const struct result_process *process = &result->processes.items[first->process];
    char *name =
        process->pool != NONE && lane->last_rank == first->last_rank ? text_copy(process->name)
        : lane->rank == NONE            ? text_format("%s %ld", process->name, process->pid)
        : lane->rank == lane->last_rank ? text_format("Rank %ld", lane->rank)
                                        : text_format("Ranks %ld-%ld", lane->rank, lane->last_rank);
    if (place != NONE)
        text_append(&name, ", thread %ld", place);
    return name;
}

/* Where the lane that starts at `first` ends. With 0 processes it has one thread. */
static size_t end_of_lane(const member_list *members, size_t first, size_t processes)
{
    const struct member *items = members->items;
    size_t end = first + 1;
    for (size_t seen = 1; processes && end < members->count; end++)
        if ((seen += items[end].process != items[end - 1].process) > processes ||
            (items[end].rank == NONE) != (items[first].rank == NONE))
            break;
    return end;
}

static void add_lanes(struct lanes *lanes, const struct result *result, const member_list *members)
{
    const struct member *items = members->items;
    size_t processes = 0;
    for (size_t i = 0; members->count > MOST_LANES && i < members->count; i++)
        processes += !i || items[i].process != items[i - 1].process;
    int64_t place = 0;
    for (size_t first = 0, end = 0; first < members->count; first = end) {
        end = end_of_lane(members, first, (processes + MOST_LANES - 1) / MOST_LANES);
        place = first && items[first].process == items[first - 1].process ? place + 1 : 0;
        bool has_more = end < members->count && items[end].process == items[first].process;
        struct lane *lane = LIST_ADD(lanes->list);
        lane->last_rank = lane->rank = items[first].rank;
        for (size_t i = first; i < end; i++) {
            lanes->of_thread.items[items[i].thread] = lane - lanes->list.items;
            lane->last_rank = MAX(lane->last_rank, items[i].last_rank);
            lane->threads += result_thread_weight(result, items[i].thread);
        }
        lanes->shown += (size_t)lane->threads;
        lane->name = name_of(result, lane, &items[first], place || has_more ? place : NONE);
    }
}

static void add_step(struct state_times *sums, const struct result *result,
                     const struct result_bucket *bucket, int64_t threads)
{
    struct timeline_row row = timeline_row_of(result, bucket);
    double weight = (double)result_thread_weight(result, bucket->thread) / (double)threads;
    for (int state = 0; row.length_s > 0 && state < SHOWN_STATE_COUNT; state++)
        sums[bucket->bucket].of[state] += row.states[state] / row.length_s * weight;
}

struct lanes lanes_of(const struct result *result)
{
    member_list members = find_members(result);
    struct lanes lanes = {0};
    for (int64_t thread = 0; thread < (int64_t)result->threads.count; thread++) {
        *LIST_ADD(lanes.of_thread) = NONE;
        lanes.dormant += (size_t)result_thread_weight(result, thread);
    }
    add_lanes(&lanes, result, &members);
    lanes.dormant -= lanes.shown;
    LIST_EACH (bucket, result->timeline) {
        int64_t lane = lane_of(&lanes, bucket->thread);
        if (lane != NONE && lanes.list.items)
            add_step(lanes.list.items[lane].shares, result, bucket, lanes.list.items[lane].threads);
    }
    free(members.items);
    return lanes;
}

void lanes_add_up(const struct lanes *lanes, const struct analysis *analysis,
                  struct state_times threads[TIMELINE_BUCKETS])
{
    LIST_EACH (bucket, analysis->result->timeline)
        if (lane_of(lanes, bucket->thread) != NONE && selects_thread(analysis, bucket->thread))
            add_step(threads, analysis->result, bucket, 1);
}

void lanes_free(struct lanes *lanes)
{
    LIST_EACH (lane, lanes->list)
        free(lane->name);
    free(lanes->list.items);
    free(lanes->of_thread.items);
}
