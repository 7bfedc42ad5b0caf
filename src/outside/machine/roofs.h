/* Measures the roofs of one core and of all, with a pinned thread on each. It shows its progress on
 * a terminal. */
#pragma once

#include "machine/topology.h"

/* Adds the rows of `roofs` to the result, in about `duration` nanoseconds. */
bool roofs_measure(const struct topology *topology, int64_t duration, struct result *result,
                   struct error *error);
