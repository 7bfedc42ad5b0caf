#include "count/trace/levels.h"

#include "base/hash.h"
#include "count/records.h"
#include "count/trace/edges.h"
#include "count/trace/sweeps.h"

struct levels levels;

void levels_begin(void)
{
    levels.now = 1;
    levels.depth = levels.frame_count = 0;
    levels.lowest_stack = UINTPTR_MAX;
    levels.knows_place = levels.is_too_deep = levels.is_skimming = false;
}

static void begin_trip(struct level *level, bool is_whole)
{
    level->trip_starts[level->trips++ % FAR_DISTANCE] = level->trip_start = levels.now;
    level->trip_is_whole = is_whole && !levels.is_skimming;
    if (level->trips == 2)
        level->passes_before += level->loop->passes - 2;
}

static void end_trip(struct level *level)
{
    level->loop->record->trips += level->trip_is_whole;
    if (level->trip_is_whole && !level_whole_trips(level))
        level->after_first_trip = level->footprint;
}

static void begin_visit(struct level *level, bool is_whole)
{
    static uint64_t visits;
    level->visit_start = levels.now;
    level->trips = 0;
    level->visit = ++visits;
    level->is_whole = is_whole;
    level->is_counted = false;
    level->passes_before = 0;
    level->sweeps = NULL;
    level->footprint = level->after_first_trip = (struct footprint){0};
    begin_trip(level, is_whole);
}

static void enter(struct traced_loop *loop)
{
    static struct block *open;
    if (!loop->record && (loop->record = records_add(&open, BLOCK_LOOPS, sizeof *loop->record)))
        loop->record->head = loop->code;
    if ((levels.is_too_deep |= levels.depth == MOST_LEVELS || !loop->record))
        return;
    if (levels.depth)
        edges_note(levels_innermost(), EDGE_NESTING, records_offset(loop->record), 0, false);
    levels_note(TRAIT(INNER_LOOP));
    const struct level *same = levels_find(loop);
    struct level *level = &levels.of[levels.depth++];
    level->recursion = same ? same->recursion + 1 : 0;
    level->loop = loop;
    level->record = records_offset(loop->record);
    level->frame = levels.frame_count;
    level->traits = 0;
    begin_visit(level, levels.knows_place);
}

/* `has_ended` is false if it is we who stop looking. */
static void record_visit(struct level *level, bool has_ended)
{
    struct segment_loop *record = level->loop->record;
    uint32_t trips = level_whole_trips(level) + (has_ended && level->trip_is_whole);
    sweeps_close(level, level > levels.of ? level - 1 : NULL, has_ended);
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
}

static void leave(bool has_ended)
{
    struct level *level = &levels.of[--levels.depth];
    if (!levels.is_skimming)
        record_visit(level, has_ended);
    level->loop->record->traits |= level->traits;
    levels_note(level->traits);
}

void levels_end(void)
{
    while (levels.depth)
        leave(false);
}

void levels_skim(void)
{
    for (uint32_t depth = levels.depth; depth--;) {
        record_visit(&levels.of[depth], false);
        levels.of[depth].trip_is_whole = false;
    }
    levels.is_skimming = true;
}

void levels_resume(void)
{
    levels.is_skimming = false;
    for (uint32_t depth = 0; depth < levels.depth; depth++)
        begin_visit(&levels.of[depth], false);
}

struct level *levels_find(const struct traced_loop *loop)
{
    for (uint32_t depth = levels.depth; depth--;)
        if (levels.of[depth].loop == loop)
            return &levels.of[depth];
    return NULL;
}

/* Of the present function. */
static struct traced_loop *present_loop(void)
{
    return levels.depth && levels_innermost()->frame == levels.frame_count
               ? levels_innermost()->loop
               : NULL;
}

void levels_move(struct traced_loop *loop, bool is_head)
{
    while (present_loop() && !nest_holds(present_loop(), loop))
        leave(true);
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

void levels_call(uintptr_t return_slot, uintptr_t site)
{
    levels_note(TRAIT(CALL));
    if ((levels.is_too_deep |= levels.frame_count == MOST_FRAMES))
        return;
    levels.paths[levels.frame_count + 1] = levels.paths[levels.frame_count] + hash_combine(0, site);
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
