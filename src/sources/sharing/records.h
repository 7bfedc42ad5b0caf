/* The segment's records for finding false sharing: part of segment/layout.h, whose rules hold. */
#pragma once

#include "segment/layout.h"

#define SNAPSHOTS 48
#define GENERAL_REGISTERS 16

/* The registers at some of a thread's samples, evenly over its life. With the program's code, they
 * tell which addresses it was writing to. */
struct segment_snapshots {
    struct block block;
    uint32_t count;
    uint32_t shift; /* each stands for two to this power of samples */
    struct snapshot {
        uint32_t tally, age; /* the latter in milliseconds */
        uint64_t pc;
        uint64_t registers[GENERAL_REGISTERS]; /* in the order of their encoding */
    } of[SNAPSHOTS];
};
