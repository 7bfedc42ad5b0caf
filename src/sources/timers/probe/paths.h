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
