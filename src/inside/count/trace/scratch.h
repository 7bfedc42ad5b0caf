/* base/memory.h for the code that finds loops, inside a program whose malloc must not be called.
 * The build leads that code's calloc, reallocarray and free here. Hold the lock. */
#pragma once

#include <stdbool.h>

bool scratch_start(void);
/* What the work allocates lasts until the next call. It is cut short if the room runs out. */
void scratch_run(void (*work)(void *), void *argument);
