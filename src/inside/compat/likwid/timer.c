/* Timers, in the CPU's own ticks. */
#include <math.h>

#include "base/clock.h"
#include "compat/likwid/library.h"
#include "compat/likwid/marker_functions.h"

static bool is_ready;

static uint64_t tick_rate(void)
{
#if defined(__aarch64__)
    uint64_t rate;
    __asm__("mrs %0, cntfrq_el0" : "=r"(rate));
    return rate;
#else
    return topology_init() ? 0 : cpuid_info.clock;
#endif
}

/* In LIKWID the markers set the timers up too. */
static bool is_set_up(void)
{
    return (is_ready || markers_are_asked_for()) && !topology_init();
}

void timer_init(void)
{
    is_ready = !topology_init();
}

void timer_finalize(void)
{
    is_ready = false;
}

void timer_reset(TimerData *timer)
{
    *timer = (TimerData){0};
}

/* The CPU may otherwise read its clock before the work has ended. */
static uint64_t ticks_after_work(void)
{
#if defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#else
    __builtin_ia32_lfence();
#endif
    return clock_ticks(true);
}

void timer_start(TimerData *timer)
{
    timer->start.int64 = ticks_after_work();
}

void timer_stop(TimerData *timer)
{
    timer->stop.int64 = ticks_after_work();
}

uint64_t timer_printCycles(const TimerData *timer)
{
    return timer->stop.int64 - timer->start.int64;
}

double timer_print(const TimerData *timer)
{
    uint64_t rate = tick_rate();
    return rate && timer->stop.int64 >= timer->start.int64
               ? (double)timer_printCycles(timer) / (double)rate
               : NAN;
}

uint64_t timer_getCpuClock(void)
{
    return is_set_up() ? cpuid_info.clock : 0;
}

uint64_t timer_getCycleClock(void)
{
    return is_set_up() ? tick_rate() : 0;
}

uint64_t timer_getCpuClockCurrent(int cpu)
{
    return 1000 * freq_getCpuClockCurrent(cpu);
}

uint64_t timer_getBaseline(void)
{
    uint64_t least = UINT64_MAX;
    for (int trial = 0; trial < 16; trial++) {
        TimerData timer;
        timer_start(&timer);
        timer_stop(&timer);
        least = MIN(least, timer_printCycles(&timer));
    }
    return is_set_up() ? MAX(least, 1) : 0;
}

/* Returns the microseconds that a signal cut off. */
int timer_sleep(unsigned long microseconds)
{
    struct timespec left = {(time_t)(microseconds / 1000000),
                            (long)(microseconds % 1000000) * 1000};
    return nanosleep(&left, &left) ? (int)MIN(clock_nanoseconds(left) / MICROSECOND, INT32_MAX) : 0;
}
