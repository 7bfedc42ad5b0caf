/* What a parallel loop costs before it does any work. It starts threads, for some milliseconds. */
#pragma once

#include "machine/topology.h"

/* Nanoseconds to hand a task to a waiting thread on each core, and to learn that all have finished.
 * NONE with one core, or if other programs never let all the threads run at once. */
int64_t fork_time_measure(const struct topology *topology);
