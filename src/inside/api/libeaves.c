/* The library that programs link. It holds what each function does outside `eaves run`; under it,
 * the preloaded runtime's definitions (runtime/api.c) come first. */
#include "api/metrics.h"

const int eaves_has_runtime = 0;

const char *eaves_version(void)
{
    return EAVES_VERSION;
}

int eaves_is_profiling(void)
{
    return 0;
}

#define DOES_NOTHING(name, parameter_type) \
    int name(parameter_type region)        \
    {                                      \
        (void)region;                      \
        return EAVES_OK;                   \
    }

DOES_NOTHING(eaves_region_begin, const char *)
DOES_NOTHING(eaves_region_end, const char *)
DOES_NOTHING(eaves_region_enter, eaves_region *)
DOES_NOTHING(eaves_region_leave, eaves_region *)
DOES_NOTHING(eaves_region_reset, eaves_region *)

eaves_region *eaves_region_get(const char *name)
{
    static char any_region;
    return name && name[0] ? (eaves_region *)&any_region : NULL;
}

int eaves_region_query(eaves_region *region, eaves_region_metrics *metrics)
{
    (void)region;
    return give_metrics(metrics, unmeasured_metrics(), EAVES_NOT_MEASURED);
}
