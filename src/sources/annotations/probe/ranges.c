#include "sources/annotations/probe/ranges.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "eaves.h"
#include "runtime/process_life.h"
#include "sources/annotations/probe/keys.h"

bool annotations_are_wanted(void)
{
    static int answer; /* 0 until it is known */
    if (UNLIKELY(!LOAD(answer))) {
        process_start();
        if (process.active)
            STORE(answer, process.run.sample_period && !getenv(NO_ANNOTATIONS_VARIABLE) ? 1 : -1);
    }
    return LOAD(answer) > 0;
}

struct eaves_region *range_region_of_part(const char *label, size_t length)
{
    int ignored;
    length = MIN(length, EAVES_MAX_NAME);
    return length ? region_of_length(label, length, &ignored) : NULL;
}

ALWAYS_INLINE struct eaves_region *range_region(const char *label)
{
    struct eaves_region *none = NULL;
    struct eaves_region **recent = this_thread ? region_recent(this_thread, label) : &none;
    if (UNLIKELY(!label))
        return NULL;
    if (UNLIKELY(!*recent || !region_has_name(*recent, label)))
        *recent = range_region_of_part(label, strnlen(label, EAVES_MAX_NAME));
    return *recent;
}

struct eaves_region *range_region_formatted(const char *format, ...)
{
    KEEP_ERRNO;
    char label[EAVES_MAX_NAME + 1];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(label, sizeof label, format, arguments);
    va_end(arguments);
    if (length < 0) /* a wide label that the locale cannot write */
        process_count_loss(LOSS_REGION_NAME);
    return range_region_of_part(label, (size_t)MAX(length, 0));
}

ALWAYS_INLINE struct eaves_region *range_enter(struct eaves_region *region)
{
    struct thread *thread = thread_current();
    return LIKELY(thread && region && region_record(region)) && !region_enter(thread, region)
               ? region
               : NULL;
}

ALWAYS_INLINE void range_leave(struct eaves_region *region)
{
    struct thread *thread = thread_current();
    if (LIKELY(thread && region && region_record(region)))
        region_leave(thread, region);
}

int range_push(word space, struct eaves_region *region)
{
    if (UNLIKELY(!thread_current()))
        return -1;
    struct thread_ranges *ranges = ranges_of(this_thread);
    if (LIKELY(ranges->depth < DEEPEST_RANGE))
        ranges->stack[ranges->depth] = (struct pushed){space, region, range_enter(region)};
    else
        process_count_loss(LOSS_RANGE_DEPTH);
    return ranges->depth++;
}

/* The stacks of all spaces lie mixed in one. */
ALWAYS_INLINE int range_pop_region(word space, const struct eaves_region *region)
{
    if (UNLIKELY(!thread_current()))
        return -1;
    struct thread_ranges *ranges = ranges_of(this_thread);
    if (UNLIKELY(ranges->depth > DEEPEST_RANGE))
        return --ranges->depth;
    int level = ranges->depth - 1;
    while (level >= 0 && (ranges->stack[level].space != space ||
                          (region && ranges->stack[level].region != region)))
        level--;
    if (level < 0)
        return -1;
    if (ranges->stack[level].was_entered)
        range_leave(ranges->stack[level].region);
    for (ranges->depth--; level < ranges->depth; level++)
        ranges->stack[level] = ranges->stack[level + 1];
    return ranges->depth;
}

int range_pop(word space)
{
    return range_pop_region(space, NULL);
}

struct eaves_region *range_start(struct eaves_region *region)
{
    regions_lock();
    bool is_measured = region && region_record(region);
    if (is_measured && region_open(region)) {
        region->open_ranges = 1;
    } else if (is_measured) {
        region->open_ranges++;
        region->record->calls++;
    }
    regions_unlock();
    return is_measured ? region : NULL;
}

void range_stop(struct eaves_region *region)
{
    regions_lock();
    if (region && region_record(region) && region->open_ranges && !--region->open_ranges &&
        !region->depth)
        region_close(region);
    regions_unlock();
}

void range_start_keyed(word space, uint64_t key, struct eaves_region *region)
{
    regions_lock();
    struct eaves_region **running = region ? key_add(space, key) : NULL;
    if (running && !*running)
        *running = range_start(region);
    regions_unlock();
}

void range_stop_keyed(word space, uint64_t key)
{
    regions_lock();
    struct eaves_region **running = key_find(space, key);
    if (running)
        range_stop(*running);
    key_remove(space, key);
    regions_unlock();
}
