/* The host's side: the time that threads spend in a GPU's runtime, by call path. Calls may nest,
 * and only the outermost counts. For the calling thread, outside signal handlers. They keep errno.
 */
#pragma once

#include "runtime/thread.h"
#include "sources/gpu/records.h"

struct thread_gpu {
    struct known_paths paths;
    struct block *calls; /* being filled */
    struct segment_gpu_call *call;
    enum thread_state previous;
    uint64_t began;
};

static ALWAYS_INLINE struct thread_gpu *gpu_of(const struct thread *thread)
{
    return probe_data(thread, PROBE_gpu);
}

/* The user asked that no GPU be measured. Set as the process starts. */
extern bool gpus_are_ignored __attribute__((visibility("hidden")));

/* The name must last as long as the process. Frames of GPU libraries above `from` are left out. */
void gpu_enter(const char *name, struct caller from);
void gpu_leave(void);

/* The record of the call in progress, or 0. */
uint32_t gpu_present_call(void);

/* For runtimes that tie a device's records to calls by a number. The latest quarter of a million
 * are known, to any thread; an older one gives 0. */
void gpu_number_call(uint64_t number);
uint32_t gpu_numbered_call(uint64_t number);

/* Our own use of a runtime is not the program's. This may nest too. */
extern THREAD_LOCAL unsigned gpu_own_work __attribute__((visibility("hidden")));
