/* The handles of timers: their names, types and groups, and the keys that lead to them. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/tau/tau.h"

static struct tau_name *whole_name(const char *name, const char *type)
{
    name_buffer whole;
    snprintf(whole, sizeof whole, "%s%s%s", name ? name : "", type && *type ? " " : "",
             type ? type : "");
    return tau_name_of(whole);
}

/* The macros spell a union of groups with blanks, and the files have none. */
static const char *spell_groups(const char *groups, bool is_phase)
{
    char tight[256 + sizeof TAU_PHASE_GROUP] = "";
    size_t length = 0;
    for (; groups && *groups && length + sizeof TAU_PHASE_GROUP < sizeof tight; groups++)
        if (*groups != ' ')
            tight[length++] = *groups;
    if (is_phase && !tau_is_phase(tight))
        stpcpy(tight + length, TAU_PHASE_GROUP);
    return tau_kept(tight);
}

/* The figures under a name that a timer has given up are that timer's, so the next gets another. */
static void measure_as(struct tau_timer *timer, const struct tau_name *whole)
{
    timer->measured_as = whole->text;
    if (whole->renamed_timers) {
        name_buffer apart;
        snprintf(apart, sizeof apart, "%s #%d", whole->text, whole->renamed_timers + 1);
        timer->measured_as = tau_kept(apart);
        tau_note(TAU_TIMER_NAME_NOTE, timer->measured_as, whole->text);
    }
    timer->region = runtime()->timer(timer->measured_as, timer->groups);
}

void *Tau_get_function_info(const char *name, const char *type, TauGroup_t group,
                            const char *groups)
{
    KEEP_ERRNO;
    struct tau_name *whole = whole_name(name, type);
    if (!whole)
        return NULL;
    runtime()->lock();
    if (!whole->timer && (whole->timer = malloc(sizeof *whole->timer))) {
        const char *own = tau_group_name(group);
        *whole->timer = (struct tau_timer){
            .group = group,
            .name = tau_kept(name),
            .type = tau_kept(type),
            .groups = spell_groups(own ? own : groups, groups && tau_is_phase(groups))};
        measure_as(whole->timer, whole);
    }
    struct tau_timer *timer = whole->timer;
    runtime()->unlock();
    return timer;
}

void Tau_profile_c_timer(void **timer, const char *name, const char *type, TauGroup_t group,
                         const char *groups)
{
    if (UNLIKELY(!LOAD(*timer)))
        STORE(*timer, Tau_get_function_info(name, type, group, groups));
}

void *Tau_numbered_timer(const char *name, const char *gap, int *passes, const char *type,
                         TauGroup_t group, const char *groups)
{
    name_buffer numbered;
    snprintf(numbered, sizeof numbered, "%s%s[%d]", name ? name : "", gap,
             FETCH_ADD(*passes, 1) + 1);
    return Tau_get_function_info(numbered, type, group, groups);
}

void *tau_pass_timer(const char *name, int pass, bool is_phase)
{
    return Tau_numbered_timer(name, "", &(int){pass - 1}, "", TAU_USER,
                              is_phase ? "TAU_USER" TAU_PHASE_GROUP : "TAU_USER");
}

/* A timer that has run keeps its region, and gets its new name as the files are written. */
static void rename_timer(struct tau_timer *timer, const char *name, const char *type)
{
    runtime()->lock();
    struct tau_name *old = whole_name(timer->name, timer->type), *new = whole_name(name, type);
    if (old && new &&old != new) {
        old->renamed_timers += old->timer == timer && timer->has_run;
        old->timer = old->timer == timer ? NULL : old->timer;
        timer->name = tau_kept(name);
        timer->type = tau_kept(type);
        if (timer->has_run)
            tau_note(TAU_TIMER_NAME_NOTE, timer->measured_as, new->text);
        else
            measure_as(timer, new);
    }
    runtime()->unlock();
}

void Tau_profile_set_name(void *timer, const char *name)
{
    if (timer)
        rename_timer(timer, name, Tau_profile_get_type(timer));
}

void Tau_profile_set_type(void *timer, const char *type)
{
    if (timer)
        rename_timer(timer, Tau_profile_get_name(timer), type);
}

void Tau_profile_set_group(void *timer, TauGroup_t group)
{
    if (timer)
        STORE(((struct tau_timer *)timer)->group, group);
}

void Tau_profile_set_group_name(void *handle, const char *groups)
{
    struct tau_timer *timer = handle;
    if (!timer || !groups || !*groups)
        return;
    STORE(timer->groups, spell_groups(groups, tau_is_phase(timer->groups)));
    tau_note(TAU_TIMER_GROUPS_NOTE, timer->measured_as, timer->groups);
}

const char *Tau_profile_get_name(void *timer)
{
    return timer ? ((struct tau_timer *)timer)->name : "";
}

const char *Tau_profile_get_type(void *timer)
{
    return timer ? ((struct tau_timer *)timer)->type : "";
}

TauGroup_t Tau_profile_get_group(void *timer)
{
    return timer ? ((struct tau_timer *)timer)->group : TAU_DISABLE;
}

const char *Tau_profile_get_group_name(void *timer)
{
    return timer ? ((struct tau_timer *)timer)->groups : "";
}

static void *mappings;
struct mapping {
    TauGroup_t key;
    void *timer;
};

static int compare_keys(const void *a, const void *b)
{
    const struct mapping *first = a, *second = b;
    return first->key < second->key ? -1 : first->key > second->key;
}

void Tau_mapping_set(TauGroup_t key, void *timer)
{
    KEEP_ERRNO;
    struct mapping *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return;
    fresh->key = key;
    runtime()->lock();
    struct mapping **place = tsearch(fresh, &mappings, compare_keys);
    if (place)
        (*place)->timer = timer;
    if (!place || *place != fresh)
        free(fresh);
    runtime()->unlock();
}

void *Tau_mapping_get(TauGroup_t key)
{
    runtime()->lock();
    struct mapping **place = tfind(&(struct mapping){.key = key}, &mappings, compare_keys);
    void *timer = place ? (*place)->timer : NULL;
    runtime()->unlock();
    return timer;
}
