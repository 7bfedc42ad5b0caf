#include "sources/counters/probe/markers.h"

#include <sched.h>

#include "runtime/regions/registry.h"
#include "runtime/regions/visits.h"
#include "segment/totals.h"
#include "sources/counters/probe/events.h"

enum { ROW_SUMS, ROW_AT_START, MARKER_ROWS };

static uint32_t newest;

static __attribute__((noinline)) struct segment_marker *add_marker(struct thread *thread,
                                                                   struct eaves_region *region)
{
    struct segment_marker *marker = storage_add(
        &thread->storage, SHARE_counters, BLOCK_MARKERS,
        &(struct segment_marker){.region = segment_offset(&process.segment, region->record),
                                 .group = events_group()},
        sizeof *marker, (uintptr_t)region, CONTEXT_OF(BLOCK_MARKERS, events_group()));
    if (marker)
        do
            marker->next = LOAD(newest);
        while (!COMPARE_EXCHANGE(newest, marker->next, segment_offset(&process.segment, marker)));
    return marker;
}

struct found {
    struct eaves_region *region;
    struct segment_marker *marker; /* NULL if it is not measured */
    int status;
};

static ALWAYS_INLINE struct found find(struct thread *thread, const char *tag)
{
    int ignored;
    struct eaves_region *region = region_recently_named(thread, tag, &ignored);
    if (UNLIKELY(!region || !region_record(region)))
        return (struct found){.status = region && region->is_excluded ? 0 : -EINVAL};
    struct segment_marker *marker = record_map_get(&thread->storage.records, (uintptr_t)region,
                                                   CONTEXT_OF(BLOCK_MARKERS, events_group()));
    if (UNLIKELY(!marker))
        marker = add_marker(thread, region);
    return (struct found){region, marker, marker ? 0 : -ENOMEM};
}

int marker_register(struct thread *thread, const char *tag)
{
    return find(thread, tag).status;
}

const struct segment_marker *marker_find(struct thread *thread, const char *tag)
{
    return find(thread, tag).marker;
}

/* Programs may pin their threads late, so the CPU is looked up again now and then. */
static __attribute__((noinline)) void note_place(struct thread *thread,
                                                 struct segment_marker *marker)
{
    KEEP_ERRNO;
    marker->cpu = (uint32_t)sched_getcpu();
    if (!marker->first_began)
        marker->first_began = process_ticks();
    if (!marker->words)
        marker->words = storage_rows(&thread->storage, SHARE_counters, MARKER_ROWS);
}

ALWAYS_INLINE int marker_start(struct thread *thread, const char *tag)
{
    struct found found = find(thread, tag);
    struct segment_marker *marker = found.marker;
    if (UNLIKELY(!marker))
        return found.status;
    if (UNLIKELY(!(marker->calls & (marker->calls - 1))))
        note_place(thread, marker);
    WORDS_REFRESH(thread);
    if (marker->words && thread->words) {
        uint64_t *at_start = words_at(marker->words, ROW_AT_START);
        for (size_t i = 0, count = event_plan.word_count; i < count; i++)
            at_start[i] = LOAD(thread->words[i]);
    }
    uint64_t now = process_ticks();
    if (UNLIKELY(marker->began))
        process_count_loss(LOSS_MARKER_RUNNING);
    else
        region_enter_at(thread, found.region, now);
    marker->began = now;
    return 0;
}

ALWAYS_INLINE int marker_stop(struct thread *thread, const char *tag)
{
    uint64_t now = process_ticks();
    WORDS_REFRESH(thread);
    struct found found = find(thread, tag);
    struct segment_marker *marker = found.marker;
    if (UNLIKELY(!marker))
        return found.status;
    if (UNLIKELY(!marker->began)) {
        found.region->record->has_stray_end = true;
        return -EFAULT;
    }
    if (marker->words && thread->words) {
        uint64_t *sums = words_at(marker->words, ROW_SUMS);
        const uint64_t *at_start = words_at(marker->words, ROW_AT_START);
        for (size_t i = 0, count = event_plan.word_count; i < count; i++)
            sums[i] += thread->words[i] - at_start[i];
    }
    marker->ticks += ticks_between(marker->began, now);
    marker->calls++;
    marker->began = 0;
    region_leave_at(thread, found.region, now);
    return 0;
}

static void clear(struct segment_marker *marker)
{
    marker->calls = marker->ticks = 0;
    if (marker->words)
        memset(words_at(marker->words, ROW_SUMS), 0, process.event_words * sizeof(uint64_t));
}

int marker_reset(struct thread *thread, const char *tag)
{
    struct found found = find(thread, tag);
    if (found.marker && found.marker->began) {
        process_count_loss(LOSS_MARKER_RUNNING);
        return -EFAULT;
    }
    if (found.marker)
        clear(found.marker);
    return found.status;
}

struct segment_marker *markers_next(const struct segment_marker *previous_or_null)
{
    uint32_t offset = previous_or_null ? previous_or_null->next : LOAD(newest);
    return offset ? segment_at(&process.segment, offset) : NULL;
}

void markers_reset_all(void)
{
    for (struct segment_marker *marker = NULL; (marker = markers_next(marker));) {
        clear(marker);
        marker->first_began = 0;
    }
}

void markers_forget(void)
{
    newest = 0;
}
