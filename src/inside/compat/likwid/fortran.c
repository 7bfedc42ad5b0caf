/* The markers for Fortran, whose strings have their lengths as last arguments. */
#include "compat/fortran_text.h"
#include "compat/likwid/library.h"
#include "runtime/guest.h"

#define PLAIN(lower_case, function) \
    EXPORT void lower_case##_(void) \
    {                               \
        function();                 \
    }

#define WITH_TEXT(lower_case, function)                     \
    EXPORT void lower_case##_(const char *text, int length) \
    {                                                       \
        WITH_NULL(copy, text, length);                      \
        function(copy);                                     \
    }

PLAIN(likwid_markerinit, likwid_markerInit)
PLAIN(likwid_markerthreadinit, likwid_markerThreadInit)
PLAIN(likwid_markernextgroup, likwid_markerNextGroup)
PLAIN(likwid_markerclose, likwid_markerClose)
WITH_TEXT(likwid_markerregisterregion, likwid_markerRegisterRegion)
WITH_TEXT(likwid_markerstartregion, likwid_markerStartRegion)
WITH_TEXT(likwid_markerstopregion, likwid_markerStopRegion)
WITH_TEXT(likwid_markerresetregion, likwid_markerResetRegion)
WITH_TEXT(likwid_markerwritefile, likwid_markerWriteFile)

/* clang-format off */
#define GPU_MARKERS(lower_case, prefix) \
    PLAIN(lower_case##init, prefix##Init) \
    PLAIN(lower_case##nextgroup, prefix##NextGroup) \
    PLAIN(lower_case##close, prefix##Close) \
    WITH_TEXT(lower_case##registerregion, prefix##RegisterRegion) \
    WITH_TEXT(lower_case##startregion, prefix##StartRegion) \
    WITH_TEXT(lower_case##stopregion, prefix##StopRegion) \
    WITH_TEXT(lower_case##resetregion, prefix##ResetRegion) \
    WITH_TEXT(lower_case##writefile, prefix##WriteFile)
/* clang-format on */
GPU_MARKERS(likwid_nvmarker, nvmon_marker)
GPU_MARKERS(likwid_rocmmarker, rocmon_marker)

EXPORT void likwid_markergetregion_(const char *tag, int *count, double *events, double *seconds,
                                    int *calls, int length)
{
    WITH_NULL(copy, tag, length);
    likwid_markerGetRegion(copy, count, events, seconds, calls);
}
