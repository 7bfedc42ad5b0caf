/* Starting and stopping TAU's timers and phases. Those that only have a name are in TAU_USER. */
#include <stdio.h>
#include <stdlib.h>

#include "compat/tau/tau.h"

static ALWAYS_INLINE void track(void)
{
    if (UNLIKELY(LOAD(tau_tracked)))
        tau_track_if_due();
}

/* A timer whose group was disabled has not started, and its stop is no mistake. */
static void stop_if_running(struct eaves_region *region)
{
    struct running_timer running = {0};
    for (uint32_t level = tau_depth(); level && running.region != region;)
        runtime()->running_timers(--level, &running);
    if (running.region == region)
        runtime()->stop_timer(region);
}

void Tau_start(const char *name)
{
    if (LIKELY(LOAD(tau_enabled_groups) & TAU_USER))
        runtime()->start_named_timer(name);
    track();
}

void Tau_stop(const char *name)
{
    track();
    if (UNLIKELY(LOAD(tau_has_disabled_groups)))
        stop_if_running(runtime()->timer(name, NULL));
    else
        runtime()->stop_named_timer(name);
}

void Tau_static_phase_start(const char *name)
{
    runtime()->timer(name, "TAU_USER" TAU_PHASE_GROUP);
    Tau_start(name);
}

void Tau_static_phase_stop(const char *name)
{
    Tau_stop(name);
}

void Tau_lite_start_timer(void *handle, int is_phase)
{
    (void)is_phase;
    struct tau_timer *timer = handle;
    if (UNLIKELY(!timer || !(timer->group & LOAD(tau_enabled_groups))))
        return;
    if (UNLIKELY(!LOAD(timer->has_run)))
        STORE(timer->has_run, true);
    runtime()->start_timer(timer->region);
    track();
}

void Tau_lite_stop_timer(void *handle)
{
    const struct tau_timer *timer = handle;
    if (UNLIKELY(!timer))
        return;
    track();
    if (UNLIKELY(LOAD(tau_has_disabled_groups) || !timer->group))
        stop_if_running(timer->region);
    else
        runtime()->stop_timer(timer->region);
}

void Tau_start_timer(void *timer, int is_phase, int thread)
{
    (void)thread;
    Tau_lite_start_timer(timer, is_phase);
}

void Tau_stop_timer(void *timer, int thread)
{
    (void)thread;
    Tau_lite_stop_timer(timer);
}

/* The innermost that the program started itself. */
void Tau_stop_current_timer(void)
{
    struct running_timer running = {0};
    for (uint32_t level = tau_depth(); level && !running.region;)
        runtime()->running_timers(--level, &running);
    runtime()->stop_timer(running.region);
}

void Tau_profile_param1l(long value, const char *name)
{
    name_buffer whole;
    snprintf(whole, sizeof whole, "%s [ <%s> = <%ld> ]", tau_innermost(false), name ? name : "",
             value);
    runtime()->start_parameter(runtime()->timer(whole, "TAU_PARAM"));
}

/* How many passes of each dynamic timer the thread has finished; NULL if there is no memory. */
static int *passes_of(const char *name)
{
    static __thread struct passes {
        struct passes *next;
        const void *name;
        int count;
    } * all;
    KEEP_ERRNO;
    const void *known = tau_name_of(name);
    struct passes *passes = all;
    while (passes && passes->name != known)
        passes = passes->next;
    if (!passes && (passes = malloc(sizeof *passes))) {
        *passes = (struct passes){all, known, 0};
        all = passes;
    }
    return passes ? &passes->count : NULL;
}

void Tau_dynamic_start(const char *name, int is_phase)
{
    const int *passes = passes_of(name);
    if (passes)
        Tau_lite_start_timer(tau_pass_timer(name, *passes, is_phase), is_phase);
}

void Tau_dynamic_stop(const char *name, int is_phase)
{
    int *passes = passes_of(name);
    if (passes)
        Tau_lite_stop_timer(tau_pass_timer(name, (*passes)++, is_phase));
}

void Tau_purge(void)
{
    runtime()->purge_timers();
}
