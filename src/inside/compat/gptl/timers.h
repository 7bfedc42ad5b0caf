/* The timers of GPTL's stand-in. It keeps its own, because programs ask for times outside `eaves
 * run` too; under it, each timer is also a region. include/gptl.h says what is safe from where. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"
#include "eaves.h"

#pragma GCC visibility push(default)
#include "compat/gptl/include/gptl.h"
#pragma GCC visibility pop

#define EXPORT __attribute__((visibility("default")))

#define MOST_THREADS 1024
#define LONGEST_NAME 255 /* Longer ones are cut. */
#define TIMER_BUCKETS 1024

struct times {
    double wall, user, system;
};

struct timer {
    struct timer *next_alike, *next; /* in its bucket, and in the order of first use; atomic */
    struct timer *parent;            /* the one that ran as it was first started */
    struct timer *outer;             /* among those that run now */
    eaves_region *region;
    int depth; /* of recursion */
    struct figures {
        int64_t calls;
        struct times total;
        double latest, longest, shortest;
    } figures;
    struct times began;
    char name[];
};

struct timer_thread {
    struct timer *buckets[TIMER_BUCKETS], *first, *last, *innermost;
    int depth, skipped; /* timers that run, and those beyond the limit */
    char prefix[LONGEST_NAME + 1];
};

/* GPTLfinalize frees the threads, and puts back the options. */
extern struct gptl {
    bool is_initialized, is_disabled, aborts_on_error, measures_cpu, appends;
    int depth_limit, errors, overlaps;
    char prefix[LONGEST_NAME + 1];
    struct timer_thread *threads[MOST_THREADS]; /* atomic; some are NULL */
} gptl;

/* Each library defines this: whether timers that come before GPTLinitialize are errors. */
extern const bool gptl_refuses_early_timers;

/* Prints, counts, and returns -1. */
PRINTF_LIKE(1, 2) int gptl_fail(const char *format, ...);

/* -1 is the caller. NULL if there is none. */
struct timer_thread *gptl_thread(int number);
struct timer *gptl_find(struct timer_thread *thread, const char *name);

/* Adds calls that the program timed itself. */
int gptl_add(const char *name, double seconds, int calls);

/* For the names of later timers: the caller's inside a parallel region, and else all threads'. */
int gptl_set_prefix(const char *prefix);
