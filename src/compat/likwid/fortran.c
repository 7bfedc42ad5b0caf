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

EXPORT void likwid_markergetregion_(const char *tag, int *count, double *events, double *seconds,
                                    int *calls, int length)
{
    WITH_NULL(copy, tag, length);
    likwid_markerGetRegion(copy, count, events, seconds, calls);
}
