/* Timing visits to regions. A visit that covers the process is the difference of the process's
 * running totals, so its cost depends neither on the other open regions nor, between parallel
 * regions, on the number of threads. Not for signal handlers. Keeps errno. */
#pragma once

#include "runtime/regions/registry.h"
#include "segment/times.h"

/* As in eaves.h. The region must be measured, and `thread` the caller. */
int region_enter(struct thread *thread, struct eaves_region *region);
int region_leave(struct thread *thread, struct eaves_region *region);

/* The same, for a caller that has just read the clock and refreshed its events. */
int region_enter_at(struct thread *thread, struct eaves_region *region, uint64_t now);
int region_leave_at(struct thread *thread, struct eaves_region *region, uint64_t now);

/* Visits that cover the process, from any thread, with no recursion. False if it was open already,
 * or was not. Hold the lock. */
bool region_open(struct eaves_region *region);
bool region_close(struct eaves_region *region);

/* From now on other threads may make such visits, so the main thread takes the lock for its own. */
void visits_share(void);

void region_reset(struct eaves_region *region);

/* Also for Global, which has no record. */
struct region_reading region_read(struct eaves_region *region);

/* Moves the open regions to another phase of the process. */
void regions_change_phase(enum region_set phase);

/* Closes the visits that a thread leaves open as it ends. */
void visits_end_thread(struct thread *thread);

/* In the child of a fork. */
void visits_forget(void);
