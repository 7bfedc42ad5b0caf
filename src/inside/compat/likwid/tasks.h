/* A process's threads and their CPUs, as the kernel lists them. From any thread. */
#pragma once

#include "compat/likwid/library.h"
#include "segment/layout.h"

#define MOST_CPUS (CPU_MASK_WORDS * 64)

/* Of CPUs or NUMA nodes. A number that is out of range is in none. */
struct mask {
    uint64_t words[CPU_MASK_WORDS];
};

static inline bool mask_has(const struct mask *mask, int number)
{
    return number >= 0 && number < MOST_CPUS && mask->words[number / 64] >> number % 64 & 1;
}

static inline void mask_add(struct mask *mask, int number)
{
    if (number >= 0 && number < MOST_CPUS)
        mask->words[number / 64] |= UINT64_C(1) << number % 64;
}

struct task {
    pid_t tid;
    int cpu; /* on which it ran last */
};

/* NULL if it cannot be had. The caller frees. */
struct task *tasks_of(pid_t pid, size_t *count);

/* Empty if the thread has ended. */
struct mask task_allowed(pid_t tid);

/* Whether one of our threads would now take that signal, with no call of its own cut short. */
bool task_bears_signal(pid_t tid, int signal);
