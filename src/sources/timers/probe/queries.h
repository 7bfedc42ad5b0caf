/* What a program may ask about the calling thread's timers and numbers while it runs. Not for
 * signal handlers. A thread that is not measured has none. */
#pragma once

#include "sources/timers/records.h"

#define MOST_TIMER_METRICS 25

struct eaves_region;

/* The first is the time in microseconds. The others are the events that the run measures. */
size_t timers_metrics(const char *names[MOST_TIMER_METRICS]);

/* A part of a timer's figures, which are the sum of its parts. Or else the sums of some numbers. */
struct timer_reading {
    const char *name; /* without a null */
    size_t length;
    uint32_t order; /* of first use */
    uint64_t calls, subroutines;
    double exclusive[MOST_TIMER_METRICS], inclusive[MOST_TIMER_METRICS];
    const struct segment_statistic *numbers; /* NULL for a timer */
};
typedef bool timer_filter(void *context, const struct timer_reading *reading);

/* Shows each part to the filter, and adds up those that it wants: in the caller's code the
 * additions would be counted as the program's. The functions that a compiler marked have no names
 * yet, and are `length` 0. */
struct timer_reading timers_read(timer_filter *wants, void *context);

struct running_timer {
    enum timer_kind kind;
    bool is_phase;
    const char *name;            /* lasts for ever; NULL for a function */
    void *function;              /* or NULL */
    struct eaves_region *region; /* only of TIMER_NAMED, and not of the outermost */
};

/* Returns how many timers run, and describes the one at that level if there is one. The outermost
 * is level 0. */
uint32_t timers_running(uint32_t level, struct running_timer *timer);
