/* The segment's records of counted work: part of segment/layout.h, whose rules hold here. */
#pragma once

#include "segment/layout.h"

#define LANES_OF_A_DOUBT 64

/* How often one thread ran a block of instructions, in one state and set of regions. Any thread may
 * write it, under the code cache's lock. While a thread is inside a function its blocks may be off
 * by one, even below zero. */
struct segment_count {
    struct code code;
    struct region_sets sets;
    uint32_t thread, state;
    uint32_t bytes; /* an offset, to a copy of the instructions */
    uint16_t length;
    uint8_t is_amount; /* one instruction; the count is of its active lanes or repetitions */
    uint8_t is_traced;
    int64_t count, taken; /* for a sampled mask, the latter is the writer's */
    int64_t inserted;     /* micro-operations of ours that ran with it */
    int64_t variance;     /* of a count from a sampled mask, in units of LANES_OF_A_DOUBT */
};
