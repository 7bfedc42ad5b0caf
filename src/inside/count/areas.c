#include "count/areas.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "count/graph.h"
#include "count/host.h"
#include "count/lookup.h"
#include "count/store.h"
#include "count/system.h"

#define MOST_AREAS (1U << 20)
#define MOST_LIVE_AREAS 8192
#define LARGEST_AREA ((uintptr_t)1 << 30)

static struct area *areas;
static uint32_t area_count;

/* A free slot has an empty range. */
static struct {
    struct address_range range;
    struct area *area;
} live[MOST_LIVE_AREAS];
static uint32_t live_count;

/* Code of files that the program has made writable. When they run out, the last one grows. */
static struct address_range patched[16];
static size_t patched_count;

bool areas_start(void)
{
    return (areas = store_reserve(MOST_AREAS * sizeof *areas));
}

static bool ranges_overlap(struct address_range a, struct address_range b)
{
    return a.low < b.high && b.low < a.high;
}

struct mapping {
    struct address_range range;
    char permissions[4];
};

/* The start of each line is all that matters, so a long one is read in pieces. */
static bool read_mapping(int file, uintptr_t address, struct mapping *mapping)
{
    static char text[4096], line[64];
    size_t length = 0;
    for (long size; (size = system_call(SYS_read, file, (long)text, sizeof text, 0)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (length < sizeof line - 1)
                line[length++] = text[i];
            if (text[i] != '\n')
                continue;
            char *end = NULL;
            line[length] = '\0';
            length = 0;
            mapping->range.low = strtoul(line, &end, 16);
            mapping->range.high = strtoul(end + 1, &end, 16);
            memcpy(mapping->permissions, end + 1, sizeof mapping->permissions);
            if (range_holds(mapping->range, address))
                return true;
        }
    }
    return false;
}

/* A mapping may have grown since an area was made for part of it. */
static struct address_range unclaimed_part(struct address_range range, uintptr_t address)
{
    range.low = MAX(range.low, address - address % LARGEST_AREA);
    range.high = MIN(range.high, address - address % LARGEST_AREA + LARGEST_AREA);
    for (uint32_t i = 0; i < live_count; i++) {
        if (live[i].range.high <= address)
            range.low = MAX(range.low, live[i].range.high);
        else
            range.high = MIN(range.high, live[i].range.low);
    }
    return range;
}

/* Generated code can change through another mapping, or while it is not executable. */
static bool describe_generated(uintptr_t address, struct area *area, enum area_failure *failure)
{
    struct mapping mapping;
    long file = system_call(SYS_open, (long)"/proc/self/maps", O_RDONLY | O_CLOEXEC, 0, 0);
    bool is_code =
        file >= 0 && read_mapping((int)file, address, &mapping) && mapping.permissions[2] == 'x';
    if (file >= 0)
        system_call(SYS_close, file, 0, 0, 0);
    *failure = file >= 0 && !is_code ? AREA_NOT_CODE : AREA_UNREADABLE;
    if (!is_code || !page_is_readable(address))
        return false;
    *area = (struct area){.code = {unclaimed_part(mapping.range, address), .is_writable = true},
                          .needs_care = true,
                          .may_be_file = !memcmp(mapping.permissions, "r-xp", 4)};
    return true;
}

static bool describe_file(uintptr_t address, struct area *area)
{
    *area = (struct area){.is_file = true};
    return host->find_code(address, &area->code);
}

static struct area *add(struct area area)
{
    uint32_t slot = 0;
    while (slot < live_count && live[slot].range.high)
        slot++;
    if (slot == MOST_LIVE_AREAS || area_count == MOST_AREAS - 1 ||
        !(area.arena = arena_near(area.code.range.low)))
        return NULL;
    area.number = ++area_count;
    area.first_routine = 0;
    area.twin = NULL;
    areas[area.number] = area;
    live[slot].area = &areas[area.number];
    live[slot].range = area.code.range;
    STORE(live_count, MAX(live_count, slot + 1));
    return live[slot].area;
}

struct area *area_at(uintptr_t address, enum area_failure *failure)
{
    static uint32_t last;
    struct area area;
    for (uint32_t i = 0; i < live_count && !range_holds(live[last].range, address); i++)
        last = i;
    bool is_known = range_holds(live[last].range, address);
    if (is_known && !live[last].area->may_be_file)
        return live[last].area;
    if (describe_file(address, &area))
        areas_drop(area.code.range);
    else if (is_known)
        return live[last].area;
    else if (!describe_generated(address, &area, failure))
        return NULL;
    *failure = AREA_NO_ROOM;
    return add(area);
}

struct area *area_twin(struct area *area)
{
    struct arena *arena = area->twin ? NULL : arena_near(area->code.range.low);
    if (arena && area_count < MOST_AREAS - 1) {
        struct area *twin = &areas[++area_count];
        *twin = *area;
        twin->arena = arena;
        twin->number = area_count;
        twin->first_routine = 0;
        twin->is_traced = true;
        twin->original = area;
        area->twin = twin;
    }
    return area->twin;
}

struct address_range area_function_around(const struct area *area, uintptr_t address)
{
    struct address_range function = host->find_function(area->code.frame_table, address);
    return (struct address_range){MAX(function.low, area->code.range.low),
                                  MIN(function.high, area->code.range.high)};
}

bool areas_overlap(struct address_range range)
{
    for (uint32_t i = 0; i < LOAD(live_count); i++)
        if (ranges_overlap(live[i].range, range))
            return true;
    return false;
}

static void drop(uint32_t slot)
{
    for (const struct area *area = live[slot].area; area; area = area->twin)
        for (uint32_t id = area->first_routine; id; id = graph.routines[id].sibling)
            lookup_retire(id);
    live[slot].range = (struct address_range){0, 0};
}

void areas_drop(struct address_range range)
{
    for (uint32_t i = 0; i < live_count; i++)
        if (ranges_overlap(live[i].range, range))
            drop(i);
}

void areas_make_writable(struct address_range range)
{
    for (size_t i = 0; i < patched_count; i++)
        if (patched[i].low <= range.low && range.high <= patched[i].high)
            return;
    struct loaded_code code;
    bool is_code = host->find_code(range.low, &code) || host->find_code(range.high - 1, &code);
    for (uint32_t i = 0; i < live_count; i++) {
        if (ranges_overlap(live[i].range, range) && !live[i].area->code.is_writable) {
            is_code = true;
            drop(i);
        }
    }
    struct address_range *last = &patched[LENGTH(patched) - 1];
    if (is_code && patched_count < LENGTH(patched))
        patched[patched_count++] = range;
    else if (is_code)
        *last = (struct address_range){MIN(last->low, range.low), MAX(last->high, range.high)};
}

bool area_may_change(const struct area *area, struct address_range range)
{
    for (size_t i = 0; i < patched_count; i++)
        if (ranges_overlap(patched[i], range))
            return true;
    return area->code.is_writable;
}

static bool has_changed(const struct area *area)
{
    for (uint32_t routine = area->first_routine; routine; routine = graph.routines[routine].sibling)
        EACH_BLOCK_OF (id, &graph.routines[routine])
            if (memcmp(graph.bytes + graph.blocks[id].bytes, (const void *)graph.blocks[id].address,
                       graph.blocks[id].length) != 0)
                return true;
    return area->twin && has_changed(area->twin);
}

void areas_verify(void)
{
    struct loaded_code code;
    for (uint32_t i = 0; i < live_count; i++)
        if (live[i].range.high && live[i].area->is_file &&
            (!host->find_code(live[i].range.low, &code) || code.range.high != live[i].range.high ||
             has_changed(live[i].area)))
            drop(i);
}

void area_take_care(const struct area *area)
{
    for (uint32_t i = 0; i < live_count; i++) {
        if (live[i].range.high && (live[i].area == area || live[i].area->twin == area)) {
            struct area careful = *live[i].area;
            careful.needs_care = true;
            drop(i);
            add(careful);
            return;
        }
    }
}

void areas_find_modules_again(void)
{
    struct loaded_code code;
    for (uint32_t i = 0; i < live_count; i++)
        for (struct area *area = live[i].area; live[i].range.high && area && area->is_file;
             area = area->twin)
            area->code.module = host->find_code(live[i].range.low, &code) ? code.module : 0;
}
