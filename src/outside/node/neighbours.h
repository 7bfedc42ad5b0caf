/* Whether a run shares its job with other work, in which case the cores that it leaves may not be
 * idle. The node of the first task looks, now and then. Not thread-safe. */
#pragma once

#include "node/gather.h"

/* Starts zeroed. */
struct neighbour_watch {
    int64_t began, due;
};

/* True if a look was due, and found such work. */
bool neighbours_look(struct neighbour_watch *watch, const struct gathering *gathering,
                     const struct run *run);
