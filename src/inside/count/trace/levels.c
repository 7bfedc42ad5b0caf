#include "count/trace/levels.h"

#include "count/records.h"
#include "count/trace/edges.h"

struct levels levels;

void levels_begin(void)
{
    levels.now = 1;
    levels.depth = levels.frame_count = 0;
    levels.knows_place = levels.is_too_deep = false;
}

static void begin_trip(struct level *level, bool is_whole)
{
    level->trip_starts[level->trips++ % FAR_DISTANCE] = level->trip_start = levels.now;
    level->trip_is_whole = is_whole;
}

/* The trips of the visit that have been seen whole, if the present one has not ended. */
static uint32_t whole_trips(const struct level *level)
{
    return level->trips - 1 - (!level->is_whole && level->trips > 1);
}

static void end_trip(struct level *level)
{
    level->loop->record->trips += level->trip_is_whole;
    if (level->trip_is_whole && !whole_trips(level))
        level->after_first_trip = level->footprint;
}

static void enter(struct traced_loop *loop)
{
    static struct block *open;
    static uint64_t visits;
    if (!loop->record && (loop->record = records_add(&open, BLOCK_LOOPS, sizeof *loop->record)))
        loop->record->head = loop->code;
    if ((levels.is_too_deep |= levels.depth == MOST_LEVELS || !loop->record))
        return;
    if (levels.depth)
        edges_note(levels_innermost(), EDGE_NESTING, records_offset(loop->record), 0, false);
    levels_note(TRAIT(INNER_LOOP));
    struct level *level = &levels.of[levels.depth++];
    level->loop = loop;
    level->record = records_offset(loop->record);
    level->frame = levels.frame_count;
    level->visit_start = levels.now;
    level->trips = level->traits = 0;
    level->visit = ++visits;
    level->is_whole = levels.knows_place;
    level->footprint = level->after_first_trip = (struct footprint){0};
    begin_trip(level, level->is_whole);
}

/* `has_ended` is false if it is we who stop looking. */
static void leave(bool has_ended)
{
    struct level *level = &levels.of[--levels.depth];
    struct segment_loop *record = level->loop->record;
    uint32_t trips = whole_trips(level) + (has_ended && level->trip_is_whole);
    if (has_ended)
        end_trip(level);
    if (has_ended && level->is_whole) {
        record->least_trips = record->most_trips ? MIN(record->least_trips, trips) : trips;
        record->most_trips = MAX(record->most_trips, trips);
    }
    if (trips > record->longest_trips) {
        record->longest_trips = trips;
        record->first = level->after_first_trip;
        record->longest = level->footprint;
    }
    record->traits |= level->traits;
    levels_note(level->traits);
}

void levels_end(void)
{
    while (levels.depth)
        leave(false);
}

bool levels_await_trips(void)
{
    for (const struct level *level = levels.of; level < levels.of + levels.depth; level++)
        if (level->trips > 1 && whole_trips(level) < FEWEST_TRACED_TRIPS &&
            !loop_is_known(level->loop))
            return true;
    return false;
}

static bool holds(const struct traced_loop *outer, const struct traced_loop *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

/* Of the present function. */
static struct traced_loop *present_loop(void)
{
    return levels.depth && levels_innermost()->frame == levels.frame_count
               ? levels_innermost()->loop
               : NULL;
}

void levels_move(struct traced_loop *loop, bool is_head, uint32_t from)
{
    while (present_loop() && !holds(present_loop(), loop)) {
        edges_note(levels_innermost(), EDGE_EXIT, 0, from, true);
        leave(true);
    }
    if (loop && is_head && present_loop() == loop) {
        end_trip(levels_innermost());
        begin_trip(levels_innermost(), true);
    }
    while (present_loop() != loop && !levels.is_too_deep) {
        struct traced_loop *next = loop;
        while (next->parent != present_loop())
            next = next->parent;
        enter(next);
    }
    levels.knows_place = true;
}

void levels_call(uintptr_t return_slot)
{
    levels_note(TRAIT(CALL));
    if (!(levels.is_too_deep |= levels.frame_count == MOST_FRAMES))
        levels.frames[levels.frame_count++] = return_slot;
}

void levels_unwind(uintptr_t stack_pointer)
{
    while (levels.frame_count && levels.frames[levels.frame_count - 1] < stack_pointer) {
        while (present_loop())
            leave(false);
        levels.frame_count--;
    }
}
