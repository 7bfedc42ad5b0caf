/* TAU's timers and user events. A handle is the runtime's region of that name. */
#include <stdio.h>
#include <stdlib.h>

#include "compat/tau/tau.h"
#include "eaves.h"

void Tau_start(const char *name)
{
    runtime()->start_named_timer(name);
}

void Tau_stop(const char *name)
{
    runtime()->stop_named_timer(name);
}

void Tau_static_phase_start(const char *name)
{
    Tau_start(name);
}

void Tau_static_phase_stop(const char *name)
{
    Tau_stop(name);
}

/* The macros spell a union of groups with blanks, and the files have none. */
void *Tau_get_function_info(const char *name, const char *type, TauGroup_t group,
                            const char *groups)
{
    (void)group;
    char whole[EAVES_MAX_NAME + 2], tight[256] = "";
    snprintf(whole, sizeof whole, "%s%s%s", name ? name : "", type && *type ? " " : "",
             type ? type : "");
    for (size_t length = 0; groups && *groups && length + 1 < sizeof tight; groups++)
        if (*groups != ' ')
            tight[length++] = *groups;
    return runtime()->timer(whole, tight);
}

void Tau_profile_c_timer(void **timer, const char *name, const char *type, TauGroup_t group,
                         const char *groups)
{
    if (UNLIKELY(!LOAD(*timer)))
        STORE(*timer, Tau_get_function_info(name, type, group, groups));
}

void Tau_lite_start_timer(void *timer, int is_phase)
{
    (void)is_phase;
    runtime()->start_timer(timer);
}

void Tau_lite_stop_timer(void *timer)
{
    runtime()->stop_timer(timer);
}

void Tau_start_timer(void *timer, int is_phase, int thread)
{
    (void)is_phase, (void)thread;
    runtime()->start_timer(timer);
}

void Tau_stop_timer(void *timer, int thread)
{
    (void)thread;
    runtime()->stop_timer(timer);
}

void *tau_pass_timer(const char *name, int pass)
{
    char whole[EAVES_MAX_NAME + 16];
    snprintf(whole, sizeof whole, "%s[%d]", name ? name : "", pass);
    return runtime()->timer(whole, NULL);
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
    const void *known = runtime()->timer(name, NULL);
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
        Tau_lite_start_timer(tau_pass_timer(name, *passes), is_phase);
}

void Tau_dynamic_stop(const char *name, int is_phase)
{
    (void)is_phase;
    int *passes = passes_of(name);
    if (passes)
        Tau_lite_stop_timer(tau_pass_timer(name, (*passes)++));
}

void Tau_enable_instrumentation(void)
{
    runtime()->enable_timers(true);
}

void Tau_disable_instrumentation(void)
{
    runtime()->enable_timers(false);
}

void Tau_purge(void)
{
    runtime()->purge_timers();
}

void *Tau_get_userevent(const char *name)
{
    return runtime()->timer(name, NULL);
}

void Tau_get_context_userevent(void **event, const char *name)
{
    if (!LOAD(*event))
        STORE(*event, Tau_get_userevent(name));
}

void Tau_userevent(void *event, double value)
{
    runtime()->report_number(event, value, false);
}

void Tau_context_userevent(void *event, double value)
{
    runtime()->report_number(event, value, true);
}

void Tau_trigger_userevent(const char *name, double value)
{
    Tau_userevent(Tau_get_userevent(name), value);
}

void Tau_trigger_context_event(const char *name, double value)
{
    Tau_context_userevent(Tau_get_userevent(name), value);
}
