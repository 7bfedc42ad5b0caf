/* Loads the code cache, for a counted run or for the totals that events need, and tells it what to
 * measure. In any other run these do nothing. Async-signal-safe unless noted; they keep errno. */
#pragma once

#include "runtime/code_cache.h"

/* Once there is a segment, and the sampling signal has its handler. Not async-signal-safe. */
void counting_start(void);

/* For a plan of events that came later. Not async-signal-safe. */
void counting_keep_totals(void);

/* Of the calling thread; NULL if it has none. */
struct counted_totals *const *counting_totals(void);

/* Where only totals are kept, all threads run natively until counting_keep_totals. */
void counting_pause(void);
