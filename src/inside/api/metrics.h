/* Handing an eaves_region_metrics to a caller whose own may be older or newer. Pure. */
#pragma once

#include <math.h>
#include <string.h>

#define EAVES_NO_MACROS /* Its users define those functions. */
#include "eaves.h"

static inline eaves_region_metrics unmeasured_metrics(void)
{
    return (eaves_region_metrics){0,   0,   0,   NAN, NAN, NAN, NAN, NAN,
                                  NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

/* Afterwards the caller's `size` says how much was filled. Returns `status`, or the failure. */
static inline int give_metrics(eaves_region_metrics *theirs, eaves_region_metrics ours, int status)
{
    if (!theirs || theirs->size <= sizeof theirs->size || theirs->size > 4096)
        return EAVES_ERROR_SIZE;
    ours.size = theirs->size < sizeof ours ? theirs->size : sizeof ours;
    memcpy(theirs, &ours, ours.size);
    return status;
}
