/* Timing a call on a descriptor, for POSIX's functions and for stdio's. One on a pipe, a socket or
 * a terminal is sleep. For the calling thread. Keeps errno. */
#pragma once

#include "runtime/blocking.h"
#include "runtime/file_names.h"

/* NULL if the call is not timed. */
static ALWAYS_INLINE struct thread *begin_on_descriptor(struct caller from, const void *callee,
                                                        enum operation operation, int descriptor)
{
    struct thread *thread = blocking_thread(from);
    if (!thread)
        return NULL;
    union blocked_on file = file_of_descriptor(thread, descriptor);
    blocking_begin(thread, from, callee, file.bits ? operation : OPERATION_SLEEP, file);
    return thread;
}

/* `result` counts bytes if the operation moves any. */
static ALWAYS_INLINE void end_on_descriptor(struct thread *thread, ssize_t result)
{
    struct segment_blocking *record = thread ? blocking_end(thread) : NULL;
    if (record && record->operation <= OPERATION_WRITE)
        blocking_add_bytes(record, (uint64_t)MAX(result, 0));
}
