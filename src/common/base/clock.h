/* Clocks. Everything but clock_cpu_ticks_are_steady is async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_nanoseconds(struct timespec time)
{
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t clock_usage_nanoseconds(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

/* Nanoseconds, or 0 if the clock cannot be read (the CPU clock of a thread that is gone). */
static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) ? 0 : clock_nanoseconds(now);
}

static inline int64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The CPU's own ticks, or nanoseconds. Only readers of a segment convert ticks to time. */
static inline uint64_t clock_ticks(bool uses_cpu_ticks)
{
    if (__builtin_expect(!uses_cpu_ticks, 0))
        return (uint64_t)clock_now();
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
#error "eaves supports x86-64 and aarch64"
#endif
}

/* Whether the CPU's ticks run at one rate on all cores, in every power state. */
bool clock_cpu_ticks_are_steady(void);

/* May return early when a signal arrives. */
void clock_sleep(int64_t nanoseconds);
