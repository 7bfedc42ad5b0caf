/* Follows each thread from its start to its end. */
#pragma once

#include "runtime/thread.h"

/* For a thread that did not come through pthread_create. Not async-signal-safe. */
struct thread *thread_adopt(void);

/* The calling thread, or NULL if it is not measured. Keeps errno. */
static inline struct thread *thread_current(void)
{
    return LIKELY(this_thread) ? this_thread : thread_adopt();
}

bool threads_start(void);

/* In the child of a fork, where none of the parent's threads exist. */
void threads_forget(void);

/* Brings the CPU time of all living threads up to date. Async-signal-safe. */
void threads_record_cpu(void);
