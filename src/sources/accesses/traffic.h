/* What the simulated caches say of some work. Pure. */
#pragma once

#include "metrics/work.h"

/* Of the simulated caches. Bytes are those between a level and the next. */
struct traffic_figures {
    double misses[CACHE_LEVELS], bytes[CACHE_LEVELS];
    double coverage; /* of the accesses in the traced processes */
};

/* NAN where too little was simulated. */
struct traffic_figures traffic_figures(const struct work *work);
