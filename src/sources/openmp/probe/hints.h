/* What the wrappers and the OMPT callbacks keep in each thread. For that thread only. */
#pragma once

#include "runtime/thread.h"

struct openmp_hints {
    uintptr_t task_creator; /* a wrapper's hint to the OMPT callback that follows */
    uintptr_t region_body;  /* likewise, with region_caller */
    struct caller region_caller;
    struct known_caller {
        const void *code;
        uintptr_t callback_sp;
        struct caller caller;
    } known_callers[16];   /* of OMPT's regions, to save unwinding */
    const void *ompt_task; /* identifies the explicit task that OMPT last switched to */
};

static ALWAYS_INLINE struct openmp_hints *hints_of(const struct thread *thread)
{
    return probe_data(thread, PROBE_openmp);
}
