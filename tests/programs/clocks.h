/* The clocks by which test programs know their own right answers. */
#pragma once

#include <time.h>

static inline double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline double cpu_now(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

struct burn {
    double until_cpu, not_before;
};

/* Reads the CPU clock only when the time may be up. Each reading lets the kernel hand a shared core
 * to another thread between two ticks, and a thread that misses the ticks is not sampled. */
static inline int burns_on(struct burn *burn)
{
    double time = now();
    if (time >= burn->not_before)
        burn->not_before = time + (burn->until_cpu - cpu_now());
    return time < burn->not_before;
}

/* A macro, so that the time is the caller's own. */
#define BURN_IN_STEPS(seconds, spins)                                           \
    for (struct burn burning = {cpu_now() + (seconds), 0}; burns_on(&burning);) \
        for (volatile int spin = 0; spin < (spins); spin = spin + 1)
#define BURN(seconds) BURN_IN_STEPS(seconds, 100000)
