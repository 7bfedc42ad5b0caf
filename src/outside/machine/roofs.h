/* Measures the roofs of one core and of all, with a pinned thread on each. Takes some seconds, and
 * shows its progress on a terminal. */
#pragma once

#include "machine/topology.h"

/* Adds the rows of `roofs` to the result. */
bool roofs_measure(const struct topology *topology, struct result *result, struct error *error);
