/* The segment's records of events: part of segment/layout.h, whose rules hold here. */
#pragma once

#include "segment/layout.h"

/* What a perf event counted before those of its overflows that fell in a tally. */
struct segment_overflow {
    uint32_t next; /* for the writer */
    uint32_t tally;
    uint64_t slot, count;
};

/* One thread's finished visits to a marker, in one group of events. */
struct segment_marker {
    uint32_t next; /* for the writer */
    uint32_t region, group;
    uint32_t words; /* two rows: the sums, and the thread's words when the open visit began */
    uint32_t cpu, reserved;
    uint64_t calls, ticks;
    uint64_t began;       /* or 0 */
    uint64_t first_began; /* orders the markers */
};
