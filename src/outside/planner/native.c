#include "planner/native.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "planner/family.h"

/* With it libpfm4 also encodes for units that it did not detect, if they are named. */
#define INACTIVE_VARIABLE "LIBPFM_ENCODE_INACTIVE"

/* The profiled program must not inherit the variable. */
static void start_once(void)
{
    static bool is_started;
    if (is_started)
        return;
    is_started = true;
    bool lends_variable = family_of_this_cpu()->twin && !getenv(INACTIVE_VARIABLE);
    if (lends_variable)
        setenv(INACTIVE_VARIABLE, "1", true);
    pfm_initialize();
    if (lends_variable)
        unsetenv(INACTIVE_VARIABLE);
}

static bool is_here(pfm_pmu_t unit, pfm_pmu_info_t *info)
{
    const char *twin = family_of_this_cpu()->twin;
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info(unit, info) == PFM_SUCCESS &&
           (info->is_present || (twin && !strcmp(info->name, twin)));
}

static bool encode(const char *name, struct plan_source *source)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t unit;
    if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS ||
        pfm_get_event_info(request.idx, PFM_OS_NONE, &event) != PFM_SUCCESS ||
        !is_here(event.pmu, &unit))
        return false;
    *source = (struct plan_source){attributes.type, attributes.config, attributes.config1,
                                   attributes.config2, .in_kernel = !attributes.exclude_kernel};
    return true;
}

static bool encode_here_or_for_twin(const char *name, struct plan_source *source)
{
    const char *twin = family_of_this_cpu()->twin;
    char *for_twin = twin ? text_format("%s::%s", twin, name) : NULL;
    bool is_found = encode(name, source) || (for_twin && encode(for_twin, source));
    free(for_twin);
    return is_found;
}

/* LIKWID joins an event and its unit mask with an underscore, where libpfm4 has a colon. */
bool native_source(const char *name, struct plan_source *source)
{
    start_once();
    char *copy = text_copy(name);
    bool is_found = encode_here_or_for_twin(copy, source);
    for (size_t i = strlen(copy); !is_found && !strchr(name, ':') && i--;) {
        if (copy[i] == '_') {
            copy[i] = ':';
            is_found = encode_here_or_for_twin(copy, source);
            copy[i] = '_';
        }
    }
    free(copy);
    return is_found;
}

static void add_event_names(text_list *names, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    size_t before = names->count;
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            *LIST_ADD(*names) = text_format("%s:%s", event.name, mask.name);
    }
    if (names->count == before)
        *LIST_ADD(*names) = text_copy(event.name);
}

void native_add_names(text_list *names)
{
    start_once();
    for (int unit = 0; unit < PFM_PMU_MAX; unit++) {
        pfm_pmu_info_t info;
        if (is_here(unit, &info) && info.type == PFM_PMU_TYPE_CORE)
            for (int index = info.first_event; index != -1; index = pfm_get_event_next(index))
                add_event_names(names, index);
    }
}
