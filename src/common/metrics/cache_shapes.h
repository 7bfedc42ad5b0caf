/* The geometry of this CPU's data caches, from the CPU itself. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "metrics/traces.h"

struct cache_shape {
    uint32_t sets, ways;
    uint32_t sharers; /* CPUs */
};

/* False unless it is an x86-64 that tells of three levels, with lines of CACHE_LINE bytes. */
bool cache_shapes_read(struct cache_shape shapes[CACHE_LEVELS]);
