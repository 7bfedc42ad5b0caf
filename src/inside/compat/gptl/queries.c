/* What a program may ask about its timers. */
#include <stdio.h>

#include "compat/gptl/timers.h"

static int unknown(const char *name, int thread)
{
    return gptl_fail("thread %d has no timer %s", thread, name);
}

int GPTLquery(const char *name, int thread, int *count, int *is_on, double *wall, double *user,
              double *system, long long *counters, // NOLINT(readability-non-const-parameter)
              int most_counters)
{
    (void)counters, (void)most_counters;
    const struct timer *timer = gptl_find(gptl_thread(thread), name);
    if (!timer)
        return unknown(name, thread);
    *count = (int)timer->figures.calls;
    *is_on = timer->depth > 0;
    *wall = timer->figures.total.wall;
    *user = timer->figures.total.user;
    *system = timer->figures.total.system;
    return 0;
}

int GPTLget_wallclock(const char *name, int thread, double *wall)
{
    return GPTLquery(name, thread, &(int){0}, &(int){0}, wall, &(double){0}, &(double){0}, NULL, 0);
}

int GPTLget_count(const char *name, int thread, int *count)
{
    double ignored;
    return GPTLquery(name, thread, count, &(int){0}, &ignored, &ignored, &ignored, NULL, 0);
}

int GPTLget_wallclock_latest(const char *name, int thread, double *wall)
{
    const struct timer *timer = gptl_find(gptl_thread(thread), name);
    if (!timer)
        return unknown(name, thread);
    *wall = timer->figures.latest;
    return 0;
}

/* The imbalance is against an even share for all threads, with or without that timer. */
int GPTLget_threadwork(const char *name, double *longest, double *imbalance)
{
    double sum = 0;
    int threads = 0, found = 0;
    *longest = 0;
    for (int i = 0; i < MOST_THREADS; i++) {
        const struct timer *timer = gptl_find(gptl_thread(i), name);
        double wall = timer ? timer->figures.total.wall : 0;
        threads += gptl_thread(i) != NULL;
        found += timer != NULL;
        sum += wall;
        *longest = MAX(*longest, wall);
    }
    *imbalance = found ? MAX(*longest - sum / threads, 0) : 0;
    return found ? 0 : gptl_fail("no thread has timer %s", name);
}

static const struct timer *first_of(int number)
{
    struct timer_thread *thread = gptl_thread(number);
    return thread ? LOAD(thread->first) : NULL;
}

int GPTLget_nregions(int thread, int *count)
{
    if (!gptl.is_initialized)
        return gptl_fail("GPTLget_nregions came before GPTLinitialize");
    *count = 0;
    for (const struct timer *timer = first_of(thread); timer; timer = LOAD(timer->next))
        ++*count;
    return 0;
}

int GPTLget_regionname(int thread, int region, char *name, int size)
{
    const struct timer *timer = region >= 0 ? first_of(thread) : NULL;
    for (int i = 0; timer && i < region; i++)
        timer = LOAD(timer->next);
    if (!timer)
        return gptl_fail("thread %d has no timer number %d", thread, region);
    snprintf(name, (size_t)MAX(size, 0), "%s", timer->name);
    return 0;
}

int GPTLnum_errors(void)
{
    return LOAD(gptl.errors);
}

int GPTLnum_warn(void)
{
    return LOAD(gptl.overlaps);
}

int GPTL_PAPIlibraryinit(void)
{
    return gptl_fail("this GPTL has no PAPI; use `eaves perfctr`");
}

// NOLINTBEGIN(readability-non-const-parameter)
int GPTLevent_name_to_code(const char *name, int *code)
{
    (void)name, (void)code;
    return GPTL_PAPIlibraryinit();
}

int GPTLevent_code_to_name(int code, char *name)
{
    (void)code, (void)name;
    return GPTL_PAPIlibraryinit();
}

int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value)
{
    (void)name, (void)event, (void)thread, (void)value;
    return GPTL_PAPIlibraryinit();
}
// NOLINTEND(readability-non-const-parameter)
