/* The records of a thread's paths of timers. For that thread, while it is busy with its timers. */
#pragma once

#include "runtime/thread.h"
#include "sources/timers/records.h"

enum { ROW_EXCLUSIVE, ROW_INCLUSIVE, PATH_ROWS };

/* The path that follows the thread's present one when that timer starts; NULL if there is no room.
 * A key of 0 is the outermost timer. */
struct segment_path *path_after(struct thread *thread, enum timer_kind kind, uintptr_t key);

static inline struct segment_path *path_at(uint32_t offset)
{
    return segment_at(&process.segment, offset);
}

/* The thread's record at that place of its map, if it is of that kind; else NULL. */
static inline void *own_record_at(const struct thread *thread, size_t place, enum block_kind kind)
{
    uint32_t offset = thread->storage.records.entries[place].offset;
    const struct block *block = segment_at(&process.segment, offset - offset % BLOCK_SIZE);
    return offset && block->kind == kind ? segment_at(&process.segment, offset) : NULL;
}

static inline size_t own_record_places(const struct thread *thread)
{
    return thread->storage.records.entries ? (size_t)1 << thread->storage.records.bits : 0;
}
