/* The process's regions by name, and the sets of them that have been open together. Nothing is
 * ever freed. Safe from any thread, but not from signal handlers. Keeps errno. */
#pragma once

#include <string.h>

#include "base/pages.h"
#include "runtime/thread.h"

struct eaves_region {
    struct segment_region *record; /* NULL if it is not measured; stale if `life` is */
    uint32_t life;
    uint32_t depth;       /* of native visits that cover the process */
    uint64_t last_step;   /* a set without it, above that set with it */
    uint64_t totals_seen; /* the version of the process's totals in record->at_begin */
    struct eaves_region *next;
    void *client_data;
    const char *timer_groups; /* or NULL */
    uint32_t length;
    uint32_t open_ranges; /* of annotations, which may overlap */
    bool is_global, is_excluded, is_internal, has_thread_visits;
    char name[];
};

/* One lock for all slow paths. It may be taken again by its holder. */
void regions_lock(void);
void regions_unlock(void);

/* Finds or adds. NULL, with a counted loss and a status, if the name is refused or there is no
 * room. */
struct eaves_region *region_named(const char *name, int *status);
/* The same, for the first 1 to EAVES_MAX_NAME bytes of a text. */
struct eaves_region *region_of_length(const char *name, size_t length, int *status);

/* strcmp, without the call. Reading past the end of a string is safe within its page, and the
 * region's own name is padded with nulls. */
static inline bool region_has_name(const struct eaves_region *region, const char *name)
{
    typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;
    size_t last = region->length / sizeof(any_word), spare = 7 - region->length % sizeof(any_word);
    if (UNLIKELY((uintptr_t)name % SMALL_PAGE + (last + 1) * sizeof(any_word) > SMALL_PAGE))
        return !strcmp(region->name, name);
    const any_word *ours = (const any_word *)region->name, *theirs = (const any_word *)name;
    for (size_t i = 0; i < last; i++)
        if (ours[i] != theirs[i])
            return false;
    return !((ours[last] ^ theirs[last]) << 8 * spare);
}

/* Where a thread remembers the region that it last found for a name at this address. */
static ALWAYS_INLINE struct eaves_region **region_recent(struct thread *thread, const char *name)
{
    return &thread->recent_names[(hash_word((uintptr_t)name) >> 32) % LENGTH(thread->recent_names)];
}

/* As region_named. Callers mostly pass the same literal again, but a buffer may have changed. */
static ALWAYS_INLINE struct eaves_region *region_recently_named(struct thread *thread,
                                                                const char *name, int *status)
{
    struct eaves_region **recent = region_recent(thread, name);
    if (UNLIKELY(!name || !*recent || !region_has_name(*recent, name)))
        *recent = region_named(name, status);
    return *recent;
}

/* A region that the result leaves out. Its name is apart from all others. */
struct eaves_region *region_internal(const char *name);

struct segment_region *region_record_slowly(struct eaves_region *region);

/* NULL if the region is not measured. */
static inline struct segment_region *region_record(struct eaves_region *region)
{
    return LIKELY(LOAD(region->life) == process.life) ? region->record
                                                      : region_record_slowly(region);
}

/* The record of a thread's own visits, or of its time in a set; NULL if there is no room. */
struct segment_visits *region_visits(struct thread *thread, struct eaves_region *region);
struct segment_visits *region_visits_if_any(struct thread *thread,
                                            const struct segment_region *region);
struct segment_credit *region_credit(struct thread *thread, uint32_t set);

/* Each step from set to set is remembered. If there is no room, the region is left out of the set.
 */
uint32_t set_with_slowly(uint32_t set, struct eaves_region *region);
uint32_t set_without_slowly(uint32_t set, uint32_t region);

/* The same regions over another root. */
uint32_t set_rerooted(uint32_t set, enum region_set root);

static inline uint32_t set_with(uint32_t set, struct eaves_region *region)
{
    uint64_t step = LOAD(region->last_step);
    return LIKELY(step >> 32 == set && (uint32_t)step) ? (uint32_t)step
                                                       : set_with_slowly(set, region);
}

static inline uint32_t set_without(uint32_t set, struct eaves_region *region)
{
    uint64_t step = LOAD(region->last_step);
    return LIKELY((uint32_t)step == set)
               ? (uint32_t)(step >> 32)
               : set_without_slowly(set, segment_offset(&process.segment, region->record));
}

/* In the child of a fork. Handles stay valid, and get new records as they are used. */
void regions_forget(void);
