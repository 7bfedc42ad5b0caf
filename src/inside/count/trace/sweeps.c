#include "count/trace/sweeps.h"

#include "base/hash.h"
#include "count/records.h"
#include "count/store.h"
#include "count/trace/open_levels.h"

#define MOST_SWEEPS (1U << 17)
#define TABLE_BITS 18
#define KEPT_WHOLE_VISITS 8 /* later ones are only compared */
#define KEPT_PARTIAL_VISITS 6

/* An operand that is reached from one loop through one path of calls. No two open levels share
 * one, or their lists would join. */
struct sweep {
    const struct traced_loop *loop;
    uint64_t path;
    uint32_t step, recursion, inner;
    struct sweep *next;  /* in its level's list */
    struct sweep *outer; /* the last that it was added to */
    struct segment_sweep *record;

    uint64_t visit;
    uint32_t first_trip, last_trip, count;
    int64_t stride, growth;
    struct reach first; /* of its first trip; the bounds, the pattern and the flags are of all */
};

static struct sweep *pool;
static uint32_t *table, used;

bool sweeps_start(void)
{
    return (pool = store_reserve(MOST_SWEEPS * sizeof *pool)) &&
           (table = store_reserve(sizeof *table << TABLE_BITS));
}

static ALWAYS_INLINE bool is_for(const struct sweep *sweep, const struct level *level,
                                 uint64_t path)
{
    return sweep->loop == level->loop && sweep->recursion == level->recursion &&
           sweep->path == path;
}

static struct sweep *find(struct level *level, uint32_t step, uint64_t path)
{
    size_t place = hash_word(hash_combine(path + step, level->record)) >> (64 - TABLE_BITS);
    for (; table[place]; place = (place + 1) % (1U << TABLE_BITS)) {
        struct sweep *sweep = &pool[table[place]];
        if (sweep->step == step && is_for(sweep, level, path))
            return sweep;
    }
    if (used + 1 == MOST_SWEEPS) {
        level->traits |= TRAIT(UNFOLLOWED);
        return NULL;
    }
    pool[table[place] = ++used] =
        (struct sweep){level->loop, path, step, .recursion = level->recursion};
    return &pool[used];
}

/* Whether the reach has the form of the first, but for the trips of the loop just inside. */
static bool is_alike(const struct reach *first, const struct reach *other)
{
    bool is_same = first->size == other->size && first->depth == other->depth;
    for (unsigned i = 0; is_same && i < first->depth; i++)
        is_same = first->loops[i].stride == other->loops[i].stride &&
                  (!i || first->loops[i].trips == other->loops[i].trips);
    return is_same;
}

static ALWAYS_INLINE void extend(struct sweep *sweep, uint32_t trip, const struct reach *use)
{
    struct reach *all = &sweep->first;
    int64_t trips = trip - sweep->first_trip, moved = (int64_t)(use->base - all->base);
    int64_t grown = use->depth ? use->loops->trips - all->loops->trips : 0;
    if (sweep->count++ == 1 && trips) {
        sweep->stride = moved / trips;
        sweep->growth = grown / trips;
    }
    all->is_irregular |= use->is_irregular || trip == sweep->last_trip ||
                         moved != sweep->stride * trips || grown != sweep->growth * trips ||
                         !is_alike(all, use);
    all->has_gaps |= use->has_gaps;
    all->low = MIN(all->low, use->low);
    all->high = MAX(all->high, use->high);
    all->pattern = hash_combine(all->pattern + use->pattern, (uint64_t)moved);
    sweep->last_trip = trip;
}

static ALWAYS_INLINE void add(struct level *level, struct sweep **cached, uint32_t step,
                              uint64_t path, const struct reach *use)
{
    struct sweep *sweep = *cached;
    if (UNLIKELY(!sweep || !is_for(sweep, level, path)) &&
        !(sweep = *cached = find(level, step, path)))
        return;
    if (LIKELY(sweep->visit == level->visit)) {
        extend(sweep, level->trips - 1, use);
        return;
    }
    sweep->visit = level->visit;
    sweep->first_trip = sweep->last_trip = level->trips - 1;
    sweep->count = 1;
    sweep->first = *use;
    sweep->next = level->sweeps;
    level->sweeps = sweep;
}

void sweeps_add(struct sweep **cached, uint32_t step, struct reach use)
{
    struct level *level = levels_innermost();
    if (level->trip_is_whole)
        add(level, cached, step, levels_path_from(level) + use.writes, &use);
}

/* A loop that tests at its head, or that we stopped following, has a last trip that is cut short.
 * One that ran once keeps the stride of the visit before. */
static struct reach reach_of(const struct sweep *sweep, const struct level *level)
{
    struct reach reach = sweep->first;
    bool is_steady = sweep->first_trip <= !level->is_whole &&
                     sweep->last_trip + 2 >= level->trips &&
                     sweep->count == sweep->last_trip - sweep->first_trip + 1;
    reach.base -= (uint64_t)sweep->stride * sweep->first_trip;
    reach.has_gaps |= !is_steady;
    reach.depth = 1;
    reach.loops[0] =
        (struct progression){sweep->stride, is_steady ? sweep->last_trip + 1 : level->trips};
    for (unsigned i = 0; i < sweep->first.depth; i++) {
        struct progression inner = sweep->first.loops[i];
        inner.trips -= i ? 0 : sweep->growth * sweep->first_trip;
        if (reach.depth == REACH_DEPTH)
            reach.is_irregular |= inner.stride != 0;
        else if (!i || inner.stride)
            reach.loops[reach.depth++] = inner;
    }
    return reach;
}

static struct segment_sweep record_of(const struct sweep *sweep, const struct level *level,
                                      bool has_ended)
{
    return (struct segment_sweep){
        sweep->step,
        level->record,
        sweep->inner,
        sweep->count,
        level->visit,
        .trips_before = level->is_whole     ? 0
                        : level->is_counted ? level->passes_before
                                            : UNKNOWN_TRIPS,
        .growth = sweep->growth,
        .is_whole = has_ended && level->is_whole,
        .has_ended = has_ended,
        .from_start = !level->is_whole,
        .reach = reach_of(sweep, level),
    };
}

static struct segment_sweep *new_record(struct level *level)
{
    static struct block *open;
    struct segment_sweep *record = records_add(&open, BLOCK_SWEEPS, sizeof *record);
    level->traits |= record ? 0 : TRAIT(UNFOLLOWED);
    return record;
}

static void keep_whole(struct sweep *sweep, struct level *level)
{
    struct segment_sweep *record = sweep->record ? sweep->record : new_record(level);
    if (!(sweep->record = record))
        return;
    uint32_t visits = record->whole_visits + (record->whole_visits < UINT32_MAX);
    bool changes = record->changes ||
                   (visits > 1 && (sweep->first.is_irregular || record->reach.is_irregular) &&
                    sweep->first.pattern != record->reach.pattern);
    if (visits == 1 || level->loop->whole_visits < KEPT_WHOLE_VISITS)
        *record = record_of(sweep, level, true);
    record->whole_visits = visits;
    record->changes = changes;
}

/* The frames of what a loop calls last no longer than a trip. */
static bool dies_with_trip(const struct sweep *sweep, const struct level *level,
                           const struct level *outer)
{
    return outer->frame < level->frame && levels.frames[outer->frame] - sweep->first.low <=
                                              levels.frames[outer->frame] - levels.lowest_stack;
}

/* To the loop around it, a triangle is as wide as its longest row. */
static void pass_on(struct sweep *sweep, const struct level *level, struct level *outer)
{
    struct reach reach = reach_of(sweep, level);
    if (reach.depth > 1 && sweep->growth) {
        reach.loops[1].trips += MAX(sweep->growth, 0) * (reach.loops[0].trips - 1);
        reach.has_gaps = true;
    }
    uint64_t path = sweep->path + levels.paths[level->frame] - levels.paths[outer->frame];
    add(outer, &sweep->outer, sweep->step, path, &reach);
    if (sweep->outer)
        sweep->outer->inner = level->record;
}

void sweeps_close(struct level *level, struct level *outer, bool has_ended)
{
    struct traced_loop *loop = level->loop;
    bool is_whole = has_ended && level->is_whole;
    uint32_t trips = level_whole_trips(level);
    bool is_kept =
        !is_whole && trips >= FEWEST_TRACED_TRIPS && trips > loop->record->most_trips &&
        (loop->partial_visits < KEPT_PARTIAL_VISITS || (level->is_whole && !loop->was_entered));
    /* Of a loop that is tied, only the order of the loop just inside it is of interest. */
    bool passes_on = is_whole && outer && outer->trip_is_whole &&
                     !(outer->loop->is_tied && level->traits & TRAIT(INNER_LOOP));
    for (struct sweep *sweep = level->sweeps; sweep; sweep = sweep->next) {
        struct segment_sweep *record = is_kept ? new_record(level) : NULL;
        loop->is_irregular |= sweep->first.is_irregular || (is_kept && sweep->count < trips);
        loop->scatters |= sweep->first.is_irregular && sweep->first.writes;
        if (record)
            *record = record_of(sweep, level, has_ended);
        if (is_whole)
            keep_whole(sweep, level);
        if (passes_on && !dies_with_trip(sweep, level, outer))
            pass_on(sweep, level, outer);
    }
    level->sweeps = NULL;
    loop->whole_visits += is_whole && loop->whole_visits < UINT32_MAX;
    loop->whole_instructions += is_whole ? levels.now - level->visit_start : 0;
    loop->partial_visits += is_kept;
    loop->was_entered |= is_kept && level->is_whole;
}
