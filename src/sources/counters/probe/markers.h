/* Markers, as LIKWID has them: regions whose visits each thread also sums by itself, for each group
 * of events. They do not recurse, and a visit counts only once it has ended. Call from the thread
 * that is given, outside signal handlers. They keep errno, and return 0 or a negative error number.
 */
#pragma once

#include "runtime/thread.h"
#include "sources/counters/records.h"

int marker_register(struct thread *thread, const char *tag);
int marker_start(struct thread *thread, const char *tag);
int marker_stop(struct thread *thread, const char *tag);
int marker_reset(struct thread *thread, const char *tag);

/* In the active group; or NULL. */
const struct segment_marker *marker_find(struct thread *thread, const char *tag);

/* Those of all threads, the newest first. For serial code. */
struct segment_marker *markers_next(const struct segment_marker *previous_or_null);
void markers_reset_all(void);

/* In the child of a fork. */
void markers_forget(void);
