#include "count/arena.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/pages.h"
#include "count/graph.h"
#include "count/host.h"
#include "count/store.h"

#define MEGABYTES(count) ((size_t)(count) << 20)
#define HOT_SIZE MEGABYTES(160)
#define COLD_SIZE MEGABYTES(64)
#define DATA_SIZE MEGABYTES(32)
#define ARENA_SIZE (HOT_SIZE + COLD_SIZE + DATA_SIZE)
#define MOST_MARKS (1U << 23)
#define NEAR ((intptr_t)MEGABYTES(1792))
/* The most that one instruction can become. */
#define BYTES_PER_STEP 1600
#define MARKS_PER_STEP 32

static struct arena arenas[64];
static size_t arena_count;

static bool is_near(const uint8_t *arena, uintptr_t address)
{
    return labs((intptr_t)arena + (intptr_t)ARENA_SIZE / 2 - (intptr_t)address) < NEAR;
}

static uint8_t *map_at(uintptr_t hint)
{
    return pages_at(hint, ARENA_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

/* The heap grows above a program, and the stack above the libraries; so look below. */
static uint8_t *map_near(uintptr_t address)
{
    for (uintptr_t hint = (address & ~(MEGABYTES(2) - 1)) - ARENA_SIZE - MEGABYTES(16);
         is_near((uint8_t *)hint, address) && (intptr_t)hint > 0; hint -= ARENA_SIZE / 2) {
        uint8_t *memory = map_at(hint);
        if (!memory || is_near(memory, address))
            return memory;
        pages_free(memory, ARENA_SIZE);
    }
    return NULL;
}

static bool start_lane(struct lane *lane, uint8_t *start, size_t size)
{
    *lane = (struct lane){start, start, start + size,
                          store_reserve(MOST_MARKS * sizeof *lane->marks), 0};
    madvise(start + MEGABYTES(2), size - MEGABYTES(2), MADV_HUGEPAGE);
    return lane->marks;
}

struct arena *arena_near(uintptr_t address)
{
    struct arena *any = NULL, *added = &arenas[arena_count];
    for (struct arena *arena = arenas; arena < added; arena++) {
        if (arena_has_room(arena) && is_near(arena->hot.start, address))
            return arena;
        any = arena_has_room(arena) ? arena : any;
    }
    if (arena_count == LENGTH(arenas))
        return any;
    uint8_t *memory = map_near(address);
    if (!memory && !any)
        memory = map_at(0);
    if (!memory || !start_lane(&added->hot, memory, HOT_SIZE) ||
        !start_lane(&added->cold, memory + HOT_SIZE, COLD_SIZE))
        return any;
    added->data = memory + HOT_SIZE + COLD_SIZE;
    added->data_end = added->data + DATA_SIZE;
    STORE(arena_count, arena_count + 1);
    return added;
}

static bool lane_has_room(const struct lane *lane)
{
    return lane->end - lane->at > MOST_STEPS * BYTES_PER_STEP &&
           lane->mark_count + MOST_STEPS * MARKS_PER_STEP < MOST_MARKS;
}

bool arena_has_room(const struct arena *arena)
{
    return lane_has_room(&arena->hot) && lane_has_room(&arena->cold) &&
           arena->data_end - arena->data > (ptrdiff_t)(12 * sizeof(void *) * MOST_STEPS);
}

void *arena_data(struct arena *arena, size_t size)
{
    arena->data += roundup(size, sizeof(void *));
    return arena->data - roundup(size, sizeof(void *));
}

const struct lane *arena_lane_of(uintptr_t address)
{
    for (const struct arena *arena = arenas; arena < arenas + LOAD(arena_count); arena++) {
        size_t offset = address - (uintptr_t)arena->hot.start;
        if (offset < HOT_SIZE + COLD_SIZE)
            return offset < HOT_SIZE ? &arena->hot : &arena->cold;
    }
    return NULL;
}
