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

/* A macro, so that the time is the caller's own. */
#define BURN_IN_STEPS(seconds, spins)                              \
    for (double until = cpu_now() + (seconds); cpu_now() < until;) \
        for (volatile int spin = 0; spin < (spins); spin = spin + 1)
#define BURN(seconds) BURN_IN_STEPS(seconds, 100000)
