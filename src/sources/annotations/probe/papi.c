/* PAPI's high-level regions, which its Fortran routines call too. Ours lie around PAPI's, so that
 * its counters do not count our work. */
#include "sources/annotations/probe/libraries.h"
#include "sources/annotations/probe/ranges.h"

#define PAPI_OK 0

EXPORT int PAPI_hl_region_begin(const char *label)
{
    static struct hidden_function memory;
    int (*theirs)(const char *) = hidden_function(&memory, __func__);
    if (annotations_are_wanted())
        range_enter(range_region(label));
    return theirs ? theirs(label) : PAPI_OK;
}

EXPORT int PAPI_hl_region_end(const char *label)
{
    static struct hidden_function memory;
    int (*theirs)(const char *) = hidden_function(&memory, __func__);
    int status = theirs ? theirs(label) : PAPI_OK;
    if (annotations_are_wanted())
        range_leave(range_region(label));
    return status;
}
