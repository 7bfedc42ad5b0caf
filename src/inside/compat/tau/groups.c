/* Which groups of timers are enabled. TAU's own have the lower 32 bits, and a program's the rest.
 */
#include <string.h>

#include "compat/tau/tau.h"

#define ALL_GROUPS (~0UL)
#define OWN_GROUPS 32

TauGroup_t tau_enabled_groups = ALL_GROUPS;
bool tau_has_disabled_groups;
static bool is_disabled;
static const char *own_names[OWN_GROUPS];

#define GROUP(name) \
    {               \
#name, name \
    }
static const struct {
    const char *name;
    TauGroup_t group;
} known_groups[] = {GROUP(TAU_DEFAULT), GROUP(TAU_USER),   GROUP(TAU_USER1),   GROUP(TAU_USER2),
                    GROUP(TAU_USER3),   GROUP(TAU_USER4),  GROUP(TAU_MESSAGE), GROUP(TAU_IO),
                    GROUP(TAU_UTILITY), GROUP(TAU_DISABLE)};

static TauGroup_t own_group(size_t index)
{
    return 1UL << (32 + index);
}

static TauGroup_t new_group(const char *name)
{
    for (size_t i = 0; i < OWN_GROUPS; i++) {
        if (!own_names[i]) {
            own_names[i] = name;
            return own_group(i);
        }
    }
    tau_say("only %d groups can be disabled by their names; further ones are part of TAU_USER",
            OWN_GROUPS);
    return TAU_USER;
}

TauGroup_t Tau_get_profile_group(const char *text)
{
    struct tau_name *name = tau_name_of(text);
    if (!name)
        return TAU_USER;
    for (size_t i = 0; i < LENGTH(known_groups); i++)
        if (!strcmp(known_groups[i].name, name->text))
            return known_groups[i].group;
    runtime()->lock();
    if (!name->group)
        name->group = new_group(name->text);
    runtime()->unlock();
    return name->group;
}

const char *tau_group_name(TauGroup_t group)
{
    for (size_t i = 0; group > TAU_DEFAULT && i < OWN_GROUPS; i++)
        if (group == own_group(i))
            return own_names[i];
    return NULL;
}

/* MPI's calls and the compiler's timers do not pass through this library, and so are only switched
 * off with all groups. */
static TauGroup_t enable(TauGroup_t group, bool is_enabled)
{
    group = group == TAU_DEFAULT ? ALL_GROUPS : group;
    runtime()->lock();
    TauGroup_t enabled = is_enabled ? tau_enabled_groups | group : tau_enabled_groups & ~group;
    if (!is_enabled)
        STORE(tau_has_disabled_groups, true);
    STORE(tau_enabled_groups, enabled);
    runtime()->enable_timers(enabled && !LOAD(is_disabled));
    runtime()->unlock();
    return enabled;
}

void Tau_enable_group(TauGroup_t group)
{
    enable(group, true);
}

void Tau_disable_group(TauGroup_t group)
{
    enable(group, false);
}

TauGroup_t Tau_enable_group_name(const char *name)
{
    return enable(Tau_get_profile_group(name), true);
}

TauGroup_t Tau_disable_group_name(const char *name)
{
    return enable(Tau_get_profile_group(name), false);
}

TauGroup_t Tau_enable_all_groups(void)
{
    return enable(ALL_GROUPS, true);
}

TauGroup_t Tau_disable_all_groups(void)
{
    return enable(ALL_GROUPS, false);
}

void Tau_enable_instrumentation(void)
{
    STORE(is_disabled, false);
    enable(TAU_DISABLE, true);
}

void Tau_disable_instrumentation(void)
{
    STORE(is_disabled, true);
    enable(TAU_DISABLE, true);
}
