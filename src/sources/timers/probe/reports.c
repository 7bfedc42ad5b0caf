#include "sources/timers/probe/reports.h"

#include "runtime/regions/registry.h"
#include "sources/timers/records.h"

static void add_number(struct thread *thread, const struct eaves_region *name, uint32_t path,
                       double number)
{
    struct storage *storage = &thread->storage;
    uint32_t context = path ? path : CONTEXT_OF(BLOCK_STATISTICS, 0);
    struct segment_statistic *sums = record_map_get(&storage->records, (uintptr_t)name, context);
    if (!sums)
        sums = storage_add(storage, SHARE_timers, BLOCK_STATISTICS,
                           &(struct segment_statistic){
                               storage_text(storage, SHARE_timers, name->name), .path = path},
                           sizeof *sums, (uintptr_t)name, context);
    if (!sums)
        return;
    if (!sums->count)
        *sums = (struct segment_statistic){sums->name, path, .least = number, .most = number};
    sums->least = MIN(sums->least, number);
    sums->most = MAX(sums->most, number);
    sums->sum += number;
    sums->squares += number * number;
    sums->count++;
}

void report_number(struct thread *thread, const struct eaves_region *name, double number,
                   bool by_path)
{
    add_number(thread, name, 0, number);
    if (by_path && thread->record->path)
        add_number(thread, name, thread->record->path, number);
}

void report_note(struct thread *thread, const char *key, const char *value)
{
    int ignored;
    struct storage *storage = &thread->storage;
    const struct eaves_region *name = region_named(key, &ignored);
    struct segment_note *note =
        name ? record_map_get(&storage->records, (uintptr_t)name, CONTEXT_OF(BLOCK_NOTES, 0))
             : NULL;
    if (name && !note)
        note = storage_add(storage, SHARE_timers, BLOCK_NOTES,
                           &(struct segment_note){.key = storage_text(storage, SHARE_timers, key)},
                           sizeof *note, (uintptr_t)name, CONTEXT_OF(BLOCK_NOTES, 0));
    if (!note)
        return;
    /* A value that is set in a loop must not fill the segment. */
    uint32_t length = (uint32_t)strnlen(value, UINT16_MAX);
    if (length <= note->room) {
        memcpy(segment_at(&process.segment, note->value.offset), value, length);
        note->value.length = length;
    } else {
        note->value = storage_text(storage, SHARE_timers, value);
        note->room = note->value.length;
    }
    note->written = process_ticks();
}
