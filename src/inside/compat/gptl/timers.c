#define EAVES_NO_MACROS
#include "compat/gptl/timers.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/hash.h"
#include "segment/node.h"

#define MOST_MESSAGES 10

/* The runtime has the first three, if it is there. */
#pragma weak eaves_region_get
#pragma weak eaves_region_enter
#pragma weak eaves_region_leave
__attribute__((weak)) int omp_get_thread_num(void), omp_in_parallel(void);

struct gptl gptl = {.depth_limit = INT_MAX};

static unsigned life = 1; /* one more after each GPTLfinalize */
static __thread struct {
    struct timer_thread *thread;
    unsigned life;
} own;

int gptl_fail(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (FETCH_ADD(gptl.errors, 1) < MOST_MESSAGES)
        fprintf(stderr, "GPTL error: %s\n", message);
    if (gptl.aborts_on_error)
        exit(EXIT_FAILURE);
    return -1;
}

static struct timer_thread *new_thread(void)
{
    struct timer_thread *thread = calloc(1, sizeof *thread);
    int wanted = omp_get_thread_num ? omp_get_thread_num() : 0;
    for (int i = 0; thread && i < MOST_THREADS; i++)
        if (COMPARE_EXCHANGE(gptl.threads[(wanted + i) % MOST_THREADS], NULL, thread))
            return thread;
    free(thread);
    return NULL;
}

struct timer_thread *gptl_thread(int number)
{
    if (!gptl.is_initialized || number >= MOST_THREADS)
        return NULL;
    if (number >= 0)
        return LOAD(gptl.threads[number]);
    if (own.life != life) {
        own.thread = new_thread();
        own.life = life;
    }
    return own.thread;
}

static struct timer **link_to(struct timer_thread *thread, const char *name)
{
    uint64_t hash = hash_word(hash_bytes(0, name, strnlen(name, LONGEST_NAME)));
    struct timer **link = &thread->buckets[(hash >> 32) % TIMER_BUCKETS];
    for (struct timer *timer; (timer = LOAD(*link)); link = &timer->next_alike)
        if (!strncmp(timer->name, name, LONGEST_NAME))
            break;
    return link;
}

struct timer *gptl_find(struct timer_thread *thread, const char *name)
{
    return thread ? LOAD(*link_to(thread, name)) : NULL;
}

static struct timer *find_or_add(struct timer_thread *thread, const char *name)
{
    struct timer **link = link_to(thread, name), *timer = *link;
    size_t length = strnlen(name, LONGEST_NAME);
    if (timer || !(timer = calloc(1, sizeof *timer + length + 1)))
        return timer;
    memcpy(timer->name, name, length);
    timer->parent = thread->innermost;
    if (eaves_region_get && length && !getenv(NO_ANNOTATIONS_VARIABLE))
        timer->region = eaves_region_get(timer->name);
    STORE(*link, timer);
    STORE(*(thread->last ? &thread->last->next : &thread->first), timer);
    return thread->last = timer;
}

/* The caller's timer, whose name starts with the prefixes. */
static struct timer *own_timer(struct timer_thread *thread, const char *name, bool may_add)
{
    char whole[3 * LONGEST_NAME + 1];
    if (*gptl.prefix || *thread->prefix) {
        snprintf(whole, sizeof whole, "%s%s%.*s", gptl.prefix, thread->prefix, LONGEST_NAME, name);
        name = whole;
    }
    return may_add ? find_or_add(thread, name) : gptl_find(thread, name);
}

static struct times times_now(bool with_cpu)
{
    struct rusage usage = {0};
    if (with_cpu)
        getrusage(RUSAGE_SELF, &usage);
    return (struct times){(double)clock_now() / SECOND,
                          (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6,
                          (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec / 1e6};
}

static void add_calls(struct figures *figures, double seconds, int calls)
{
    double each = seconds / MAX(calls, 1);
    figures->shortest = figures->total.wall ? MIN(figures->shortest, each) : each;
    figures->longest = MAX(figures->longest, each);
    figures->latest = seconds;
    figures->total.wall += seconds;
    figures->calls += calls;
}

/* The status of a call that has no thread to time it. */
static int status_of_untimed(const char *name)
{
    if (gptl.is_disabled || (!gptl.is_initialized && !gptl_refuses_early_timers))
        return 0;
    return gptl.is_initialized ? gptl_fail("too many threads for timer %s", name)
                               : gptl_fail("timer %s came before GPTLinitialize", name);
}

int GPTLstart(const char *name)
{
    struct timer_thread *thread = gptl.is_disabled ? NULL : gptl_thread(-1);
    if (!thread)
        return status_of_untimed(name);
    if (thread->depth >= gptl.depth_limit) {
        thread->skipped++;
        return 0;
    }
    struct timer *timer = own_timer(thread, name, true);
    if (!timer)
        return gptl_fail("no memory for timer %s", name);
    if (timer->region)
        eaves_region_enter(timer->region);
    if (timer->depth++)
        return 0;
    timer->outer = thread->innermost;
    thread->innermost = timer;
    thread->depth++;
    timer->began = times_now(gptl.measures_cpu);
    return 0;
}

/* Timers may overlap, so it need not be the innermost. */
static void end_call(struct timer_thread *thread, struct timer *timer)
{
    struct times now = times_now(gptl.measures_cpu);
    struct timer **link = &thread->innermost;
    if (*link != timer)
        FETCH_ADD(gptl.overlaps, 1);
    while (*link != timer)
        link = &(*link)->outer;
    *link = timer->outer;
    thread->depth--;
    add_calls(&timer->figures, now.wall - timer->began.wall, 1);
    timer->figures.total.user += now.user - timer->began.user;
    timer->figures.total.system += now.system - timer->began.system;
}

int GPTLstop(const char *name)
{
    struct timer_thread *thread = gptl.is_disabled ? NULL : gptl_thread(-1);
    if (!thread)
        return status_of_untimed(name);
    if (thread->skipped) {
        thread->skipped--;
        return 0;
    }
    struct timer *timer = own_timer(thread, name, false);
    if (!timer || !timer->depth)
        return gptl_fail("timer %s was stopped, but did not run", name);
    if (--timer->depth)
        timer->figures.calls++;
    else
        end_call(thread, timer);
    if (timer->region)
        eaves_region_leave(timer->region);
    return 0;
}

/* Its size differs between GPTL and its fork, so it is never touched. */
int GPTLstart_handle(const char *name, int *handle) // NOLINT(readability-non-const-parameter)
{
    (void)handle;
    return GPTLstart(name);
}

int GPTLstop_handle(const char *name, int *handle) // NOLINT(readability-non-const-parameter)
{
    (void)handle;
    return GPTLstop(name);
}

int gptl_add(const char *name, double seconds, int calls)
{
    struct timer_thread *thread = gptl.is_disabled ? NULL : gptl_thread(-1);
    if (!thread)
        return status_of_untimed(name);
    struct timer *timer = seconds >= 0 && calls >= 0 ? own_timer(thread, name, true) : NULL;
    if (!timer)
        return gptl_fail("cannot add %g s and %d calls to timer %s", seconds, calls, name);
    add_calls(&timer->figures, seconds, calls);
    return 0;
}

int gptl_set_prefix(const char *prefix)
{
    struct timer_thread *thread = gptl.is_disabled ? NULL : gptl_thread(-1);
    if (thread)
        snprintf(omp_in_parallel && omp_in_parallel() ? thread->prefix : gptl.prefix,
                 sizeof gptl.prefix, "%s", prefix);
    return 0;
}

int GPTLstamp(double *wall, double *user, double *system)
{
    struct times now = times_now(true);
    *wall = now.wall;
    *user = now.user;
    *system = now.system;
    return 0;
}

int GPTLsetoption(int option, int value)
{
    if (gptl.is_initialized)
        return gptl_fail("GPTLsetoption came after GPTLinitialize");
    bool needs_papi = option == GPTLmultiplex || (option >= GPTL_IPC && option <= GPTL_L3MRT);
    if (option < 0 || option > GPTLmem_growth || (needs_papi && value))
        return gptl_fail("option %d is unknown, or needs PAPI", option);
    gptl.measures_cpu = option == GPTLcpu ? value : gptl.measures_cpu;
    gptl.aborts_on_error = option == GPTLabort_on_error ? value : gptl.aborts_on_error;
    gptl.depth_limit = option == GPTLdepthlimit ? value : gptl.depth_limit;
    return 0;
}

int GPTLsetutr(int clock)
{
    if (gptl.is_initialized)
        return gptl_fail("GPTLsetutr came after GPTLinitialize");
    return clock >= GPTLgettimeofday && clock <= GPTLplacebo ? 0 : gptl_fail("no clock %d", clock);
}

int GPTLinitialize(void)
{
    if (gptl.is_initialized)
        return gptl_fail("GPTLinitialize was called twice");
    gptl.is_initialized = true;
    return gptl_thread(-1) ? 0 : gptl_fail("no memory");
}

static void free_thread(struct timer_thread *thread)
{
    for (struct timer *timer = thread->first, *next; timer; timer = next) {
        next = timer->next;
        while (thread == own.thread && timer->region && timer->depth--)
            eaves_region_leave(timer->region);
        free(timer);
    }
    free(thread);
}

int GPTLfinalize(void)
{
    if (!gptl.is_initialized)
        return gptl_fail("GPTLfinalize came before GPTLinitialize");
    gptl_thread(-1);
    for (int i = 0; i < MOST_THREADS; i++)
        if (gptl.threads[i])
            free_thread(gptl.threads[i]);
    gptl = (struct gptl){.depth_limit = INT_MAX};
    life++;
    return 0;
}

int GPTLenable(void)
{
    gptl.is_disabled = false;
    return 0;
}

int GPTLdisable(void)
{
    gptl.is_disabled = true;
    return 0;
}

/* The regions keep the whole run. */
static int reset(const char *only)
{
    if (!gptl.is_initialized)
        return gptl_fail("a reset came before GPTLinitialize");
    struct times now = times_now(gptl.measures_cpu);
    for (int i = 0; i < MOST_THREADS; i++) {
        struct timer_thread *thread = gptl_thread(i);
        struct timer *timer = only || !thread ? gptl_find(thread, only) : thread->first;
        for (; timer; timer = only ? NULL : timer->next) {
            timer->figures = (struct figures){0};
            timer->began = now;
        }
    }
    return 0;
}

int GPTLreset(void)
{
    return reset(NULL);
}

int GPTLreset_timer(const char *name)
{
    return reset(name);
}
