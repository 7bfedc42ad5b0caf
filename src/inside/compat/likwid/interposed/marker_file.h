/* A marker's figures, and LIKWID's file of them. Not for signal handlers. They keep errno. */
#pragma once

#include "runtime/thread.h"
#include "sources/counters/records.h"

/* Those of its group's events, NAN where they are n/a. Returns how many. */
size_t marker_values(const struct segment_marker *marker, double values[MOST_EVENTS]);
double marker_seconds(const struct segment_marker *marker);

/* Returns 0, or a negative error number. For serial code. */
int marker_file_write(const char *path);
