/* Loads the code cache, for a counted run or for the totals that events need, and tells it what to
 * measure. In any other run these do nothing. Async-signal-safe unless noted; they keep errno. */
#pragma once

#include <sys/types.h>

#include "runtime/code_cache.h"

/* Once there is a segment, and the sampling signal has its handler. Not async-signal-safe. */
void counting_start(void);

/* For a plan of events that came later. Not async-signal-safe. */
void counting_keep_totals(void);

/* Of the calling thread; NULL if it has none. */
struct counted_totals *const *counting_totals(void);

/* Where only totals are kept, all threads run natively until counting_keep_totals. */
void counting_pause(void);

/* For a stand-in that reads the totals itself, whatever the plan of events: keeps those of these
 * measures until the next call, and takes the caller into the cache. Returns the measures that have
 * totals. Not async-signal-safe. */
uint32_t counting_keep_measures(uint32_t measures);

/* Takes the caller and that thread into the cache, and waits for it. Another thread gets a signal,
 * so it must neither block that nor be in a call that would fail. For one thread at a time. */
void counting_invite(pid_t tid);
