/* Notes when a thread's samples were taken; see struct segment_moments. From that thread's signal
 * handler. May change errno. */
#pragma once

#include "runtime/process.h"

/* `*own` starts NULL. Times are nanoseconds. */
void moments_add(struct segment_moments **own, uint32_t thread, uint32_t tally, int64_t now,
                 int64_t cpu);
