/* What all interfaces share: a label's region, and the three ways in which a range finds its end.
 * A region of NULL is a range that is not measured, but keeps its place among the others. Safe from
 * any thread, but not from signal handlers. Keeps errno, and frees nothing. */
#pragma once

#include "runtime/regions/visits.h"
#include "runtime/thread_life.h"

#define DEEPEST_RANGE 256

/* Stacks and keys lie in a space: one of these, or an address that stands for a domain. */
enum { SPACE_NVTX, SPACE_KOKKOS, SPACE_PERFSTUBS, SPACE_PETSC, SPACE_ROCTX };

struct thread_ranges {
    int depth; /* may pass DEEPEST_RANGE */
    struct pushed {
        word space;
        struct eaves_region *region;
        bool was_entered;
    } stack[DEEPEST_RANGE];
};

static ALWAYS_INLINE struct thread_ranges *ranges_of(const struct thread *thread)
{
    return probe_data(thread, PROBE_annotations);
}

/* Whether this process is under `eaves run`, without --no-annotations. It starts the runtime. */
bool annotations_are_wanted(void);

/* NULL for a label that is null or empty. One that is too long is cut. */
struct eaves_region *range_region(const char *label);
struct eaves_region *range_region_of_part(const char *label, size_t length);
PRINTF_LIKE(1, 2) struct eaves_region *range_region_formatted(const char *format, ...);

/* The end names the region. Entering returns it, or NULL if it was not entered. */
struct eaves_region *range_enter(struct eaves_region *region);
void range_leave(struct eaves_region *region);

/* The end is that of the thread's latest range in the space. Both return the range's level among
 * all spaces, or -1. */
int range_push(word space, struct eaves_region *region);
int range_pop(word space);
/* The same, for the latest range of this region. */
int range_pop_region(word space, const struct eaves_region *region);

/* Any thread may end it, so it covers the process. Starting returns as entering does. */
struct eaves_region *range_start(struct eaves_region *region);
void range_stop(struct eaves_region *region);

/* The same, where the end has only a key. A key that is running, or is not, is ignored. */
void range_start_keyed(word space, uint64_t key, struct eaves_region *region);
void range_stop_keyed(word space, uint64_t key);
