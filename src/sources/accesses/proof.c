#include "sources/accesses/proof.h"

#include <stdlib.h>

#define MOST_FAR_EDGES 64
#define SHORT_VISIT 16
#define MOST_EXTENTS 256
#define EXTENT_GAP 4096
/* Each window may lose a trip of a short loop from the count that tells where a visit began. */
#define LONG_VISIT 1000
#define LOST_TRIPS 16

/* The sweeps of the whole visits, or of one that was seen in part. */
struct visit {
    sweep_list sweeps;
    struct span trips;
    int64_t slack; /* so many more trips may lie at either end of that span */
    int64_t length;
    bool is_whole;
    bool is_even;   /* all visits have that length */
    bool is_placed; /* the span is that of the visit, and no wider */
    enum proof proof;
    struct code doubted;
};

static const struct segment_step *step_at(const struct proving *proving, uint32_t offset)
{
    return segment_reader_get(proving->fold->reader, BLOCK_STEPS, offset);
}

static void doubt(struct visit *visit, enum proof why, const struct segment_step *step)
{
    if (why <= visit->proof)
        return;
    visit->proof = why;
    visit->doubted = step ? step->code : (struct code){0};
}

static int64_t entries_of(const struct proving *proving)
{
    return MAX(map_get(&proving->executed->entries, KEY(proving->part)), 1);
}

/* A loop that tests at its head has one trip more in a window than in the counts. */
static void measure(const struct proving *proving, struct visit *visit)
{
    const struct segment_loop *loop = proving->loop;
    int64_t trips = MAX(map_get(&proving->executed->trips, KEY(proving->part)), 1),
            mean = MIN(trips / entries_of(proving), INT64_MAX / 4);
    visit->is_even = !(trips % entries_of(proving)) && loop->longest_trips <= mean + 1 &&
                     (!loop->most_trips || loop->least_trips >= mean);
    visit->length = visit->is_even ? MAX(mean, 1) : MAX(2 * mean, loop->longest_trips);
    visit->trips = (struct span){0, visit->length - 1};
    visit->is_placed = true;
    if (visit->is_whole && (loop->most_trips < mean || loop->longest_trips / 2 > loop->most_trips))
        doubt(visit, loop->most_trips < SHORT_VISIT ? DOUBT_FEW_TRIPS : DOUBT_SHORT_VISITS, NULL);
}

static void place(const struct proving *proving, struct visit *visit)
{
    const struct segment_sweep *any = *visit->sweeps.items;
    const struct executed_instruction *head = executed_at(proving->executed, &proving->loop->head);
    int64_t seen = 0, slack = visit->length > LONG_VISIT ? LOST_TRIPS : 0, before;
    LIST_EACH (sweep, visit->sweeps)
        seen = CLAMP((*sweep)->reach.loops->trips, seen, visit->length);
    if (!any->from_start)
        return;
    if (visit->is_even && any->has_ended) {
        before = visit->length - seen;
        slack = 0;
    } else if (visit->is_even && any->trips_before >= 0 && head && !head->has_labels) {
        before = any->trips_before % visit->length;
    } else {
        visit->trips.first = seen - visit->length;
        visit->is_placed = false;
        return;
    }
    visit->trips = (struct span){slack - before, visit->length - 1 - before - slack};
    visit->slack = 2 * slack;
}

static struct span possible_trips(const struct visit *visit)
{
    return (struct span){visit->trips.first - visit->slack, visit->trips.last + visit->slack};
}

/* The counts tell of every instruction that ran. */
static void find_unseen_code(const struct proving *proving, struct visit *visit)
{
    const struct executed *executed = proving->executed;
    const struct executed_function *own = executed_function(executed, &proving->loop->head);
    const struct executed_instruction *head = executed_at(executed, &proving->loop->head);
    if (!head || head->loop < 0) {
        doubt(visit, DOUBT_FEW_TRIPS, NULL);
        return;
    }
    struct map seen = {0};
    LIST_EACH (sweep, visit->sweeps)
        *map_at(&seen, KEY((*sweep)->step)) = true;
    LIST_EACH (each, own->instructions)
        if (each->count > 0 && loop_holds(own->loops, head->loop, each->loop) &&
            (each->flow.effect == EFFECT_CALL
                 ? !each->step
                 : each->uses_data && map_get(&seen, KEY(each->step)) == NONE))
            doubt(visit, DOUBT_UNSEEN_CODE, &(struct segment_step){.code = each->code});
    map_free(&seen);
    LIST_EACH (step, proving->callees) {
        const struct executed_function *callee =
            executed_function(executed, &step_at(proving, (uint32_t)*step)->code);
        if (callee && !callee->is_library && callee->unseen_store.module)
            doubt(visit, DOUBT_UNSEEN_CODE, &(struct segment_step){.code = callee->unseen_store});
    }
}

/* Over all trips of the visit. One that ran once has no stride. */
static struct reach reach_in(const struct segment_sweep *sweep, const struct visit *visit)
{
    struct reach reach = sweep->reach;
    reach.is_irregular |= sweep->count < FEWEST_TRACED_TRIPS && !visit->is_whole;
    if (sweep->growth && reach.depth > 1) {
        int64_t trip = sweep->growth > 0 ? visit->trips.last : visit->trips.first;
        reach.loops[1].trips = count_add(reach.loops[1].trips, sweep->growth, trip);
        reach.has_gaps = true;
    }
    return reach;
}

static bool spans_meet(struct span a, struct span b)
{
    return a.first <= b.last && b.first <= a.last;
}

/* Indexes that come from data show nothing of other visits, unless they were the same each time. */
static void check_whole(const struct proving *proving, struct visit *visit)
{
    LIST_EACH (each, visit->sweeps) {
        const struct segment_sweep *sweep = *each;
        bool meets_store = sweep->reach.writes;
        if (!sweep->changes && (!sweep->reach.is_irregular || !sweep->reach.writes ||
                                sweep->whole_visits >= MIN(entries_of(proving), 2)))
            continue;
        LIST_EACH (other, visit->sweeps)
            meets_store |= (*other)->reach.writes && (*other)->reach.low < sweep->reach.high &&
                           sweep->reach.low < (*other)->reach.high;
        if (meets_store)
            doubt(visit, sweep->changes ? DOUBT_CHANGES : DOUBT_SCATTER,
                  step_at(proving, sweep->step));
    }
}

static struct segment_edge far_edge(const struct segment_sweep *earlier,
                                    const struct segment_sweep *later)
{
    const struct reach *from = &earlier->reach, *to = &later->reach;
    enum edge_kind kind = !from->writes ? EDGE_ANTI : to->writes ? EDGE_REUSE : EDGE_FLOW;
    struct segment_edge edge = {{earlier->step, later->step, later->loop, kind, VIA_MEMORY, true},
                                .moves = true,
                                .shifts = true,
                                .off_stack = true};
    if (from->loops->stride == to->loops->stride && MAX(from->depth, to->depth) == 1) {
        double trips = (double)(int64_t)(from->base - to->base) / (double)to->loops->stride;
        edge.least_distance = edge.most_distance = (uint16_t)CLAMP(trips, 1, FAR_DISTANCE);
    }
    return edge;
}

static bool runs_in_every_trip(const struct proving *proving, const struct segment_sweep *sweep)
{
    const struct segment_step *step = step_at(proving, sweep->step);
    const struct executed_instruction *own =
        step ? executed_at(proving->executed, &step->code) : NULL;
    return own && own->count >= map_get(&proving->executed->trips, KEY(proving->part));
}

/* What stays in one place is all seen in any two trips, unless only some trips write it. */
static void check_pair(struct proving *proving, struct visit *visit,
                       const struct segment_sweep *earlier, const struct segment_sweep *later)
{
    struct reach from = reach_in(earlier, visit), to = reach_in(later, visit);
    bool is_regular = !from.is_irregular && !to.is_irregular;
    bool move_alike = from.loops->stride == to.loops->stride;
    if (is_regular && move_alike && !to.loops->stride) {
        if (from.writes && !to.writes && from.depth == 1 && !from.has_gaps &&
            !runs_in_every_trip(proving, earlier))
            doubt(visit, DOUBT_OVERLAP, step_at(proving, earlier->step));
        return;
    }
    enum meeting meeting =
        is_regular ? reaches_meet(&from, &to, visit->trips, visit->length) : MEET_MAYBE;
    bool is_sure = meeting == MEET && visit->is_even && (move_alike || visit->is_placed) &&
                   !from.has_gaps && !to.has_gaps && proving->far_edges.count < MOST_FAR_EDGES;
    if (is_sure)
        *LIST_ADD(proving->far_edges) = far_edge(earlier, later);
    else if (meeting || reaches_meet(&from, &to, possible_trips(visit), visit->length))
        doubt(visit, DOUBT_OVERLAP, step_at(proving, (from.writes ? earlier : later)->step));
}

static void check_part(struct proving *proving, struct visit *visit)
{
    const struct segment_sweep **sweeps = visit->sweeps.items;
    struct span *bounds = NEW(struct span, visit->sweeps.count);
    for (size_t i = 0; i < visit->sweeps.count; i++) {
        struct reach reach = reach_in(sweeps[i], visit);
        bounds[i] = reach_bounds(&reach, possible_trips(visit));
        if (reach.is_irregular && reach.writes)
            doubt(visit, DOUBT_SCATTER, step_at(proving, sweeps[i]->step));
    }
    for (size_t store = 0; store < visit->sweeps.count; store++)
        for (size_t i = 0; sweeps[store]->reach.writes && i < visit->sweeps.count; i++) {
            if (!spans_meet(bounds[store], bounds[i]))
                continue;
            check_pair(proving, visit, sweeps[store], sweeps[i]);
            if (!sweeps[i]->reach.writes)
                check_pair(proving, visit, sweeps[i], sweeps[store]);
        }
    free(bounds);
}

static void consider(struct proving *proving, sweep_list sweeps)
{
    bool is_whole = sweeps.count ? (*sweeps.items)->is_whole : proving->loop->most_trips;
    struct visit visit = {sweeps, .is_whole = is_whole && sweeps.count,
                          .proof = is_whole ? PROOF_WHOLE_VISIT : PROOF_STRIDES};
    measure(proving, &visit);
    find_unseen_code(proving, &visit);
    if (!is_whole && proving->loop->longest_trips < FEWEST_TRACED_TRIPS)
        doubt(&visit, DOUBT_FEW_TRIPS, NULL);
    if (is_whole) {
        check_whole(proving, &visit);
    } else if (sweeps.count) {
        place(proving, &visit);
        check_part(proving, &visit);
    }
    /* That visits differ stays true, however even one of them was. */
    if (proving->proof && (visit.proof >= proving->proof || proving->proof == DOUBT_CHANGES))
        return;
    proving->proof = visit.proof;
    proving->doubted = visit.doubted;
    proving->best = sweeps;
    proving->trips = visit.trips;
    proving->length = visit.length;
}

static uint64_t visit_of(const struct segment_sweep *sweep)
{
    return sweep->is_whole ? 0 : sweep->visit;
}

static int compare_sweeps(const void *left, const void *right)
{
    const struct segment_sweep *const *a = left, *const *b = right;
    return visit_of(*a) != visit_of(*b) ? COMPARE(visit_of(*a), visit_of(*b))
                                        : COMPARE((*a)->step, (*b)->step);
}

void prove(struct proving *proving)
{
    const struct segment_sweep **sweeps = proving->sweeps.items;
    LIST_SORT(proving->sweeps, compare_sweeps);
    if (!proving->sweeps.count)
        consider(proving, proving->sweeps);
    for (size_t first = 0, end = 0; first < proving->sweeps.count; first = end) {
        while (end < proving->sweeps.count && visit_of(sweeps[end]) == visit_of(sweeps[first]))
            end++;
        if (proving->proof != PROOF_WHOLE_VISIT)
            consider(proving, (sweep_list){sweeps + first, end - first});
    }
}

static const struct segment_sweep *sweep_of(const struct proving *proving, uint32_t step)
{
    const struct segment_sweep *found = NULL;
    LIST_EACH (sweep, proving->best) {
        if ((*sweep)->step == step && found)
            return NULL;
        found = (*sweep)->step == step ? *sweep : found;
    }
    return found;
}

enum direction proof_direction(const struct proving *proving, const struct edge_key *edge)
{
    if (edge->via != VIA_MEMORY || !(proving->loop->traits & TRAIT(INNER_LOOP)))
        return DIRECTION_UNKNOWN;
    const struct segment_sweep *earlier = sweep_of(proving, edge->source),
                               *later = sweep_of(proving, edge->sink);
    if (!earlier || !later || earlier->visit != later->visit || earlier->inner != later->inner ||
        earlier->growth || later->growth)
        return DIRECTION_UNKNOWN;
    return reaches_direction(&earlier->reach, &later->reach, proving->length);
}

static int compare_extents(const void *left, const void *right)
{
    const struct result_extent *a = left, *b = right;
    return a->writes != b->writes ? COMPARE(a->writes, b->writes) : COMPARE(a->low, b->low);
}

void proof_add_extents(const struct proving *proving)
{
    struct result *result = proving->fold->result;
    LIST(struct result_extent) extents = {0};
    LIST_EACH (each, proving->best) {
        const struct reach *reach = &(*each)->reach;
        struct reach seen = {.low = reach->low, .high = reach->high, .is_irregular = true};
        struct span bounds = reach_bounds((*each)->is_whole ? &seen : reach, proving->trips);
        if (bounds.last - bounds.first >= EXTENT_GAP)
            *LIST_ADD(extents) = (struct result_extent){proving->part, bounds.first,
                                                        bounds.last + 1, !!reach->writes};
    }
    LIST_SORT(extents, compare_extents);
    size_t first = result->extents.count;
    LIST_EACH (extent, extents) {
        size_t count = result->extents.count - first;
        struct result_extent *last = count ? &result->extents.items[first + count - 1] : NULL;
        if (last && last->writes == extent->writes && extent->low <= last->high + EXTENT_GAP)
            last->high = MAX(last->high, extent->high);
        else if (count < MOST_EXTENTS)
            *LIST_ADD(result->extents) = *extent;
    }
    free(extents.items);
}
