/* The segment's records of traced addresses: part of segment/layout.h, whose rules hold here. The
 * thread that has the window open writes all but the traffic, of which each thread has its own. */
#pragma once

#include "segment/layout.h"

/* Of one instruction's operand, in lines. A miss is unsure if the line may have been in the cache
 * before the window began. */
struct traffic {
    uint64_t accesses; /* loads and stores */
    uint64_t lookups;  /* in the first cache; each of its misses is one in the next */
    uint64_t filling;  /* those of them in a set that still had an empty place */
    uint64_t misses[CACHE_LEVELS], unsure[CACHE_LEVELS], write_backs[CACHE_LEVELS];
};

struct segment_traffic {
    struct code code;
    struct region_sets sets;
    uint32_t thread, reserved;
    struct traffic traffic;
};

/* In lines of a cache. */
struct footprint {
    uint32_t touched, written;
};

struct segment_loop {
    struct code head;
    uint32_t traits;                  /* a bit for each enum loop_trait */
    uint32_t least_trips, most_trips; /* of the visits that were seen whole */
    uint32_t longest_trips;           /* of any visit */
    uint64_t trips;                   /* that were seen from their start to their end */
    struct footprint first, longest;  /* of that visit: after its first trip, and at its end */
};

/* An instruction that ran in a loop. */
struct segment_step {
    struct code code;
    uint8_t bytes[15], length;
};

/* The most common of a series of numbers, if one is in the majority. */
struct vote {
    int64_t choice, previous;
    uint32_t lead, count;
    uint32_t repeats, reserved; /* how many were the same as the one before */
};

/* An instruction's operand, in the loop of its own function that is around it. */
struct segment_access {
    uint32_t step, loop;
    uint16_t size;
    uint8_t reads, writes, is_gather, reserved[3];
    uint64_t count, on_stack;
    struct vote stride, outer_stride;    /* from trip to trip, and from visit to visit */
    uint64_t address;                    /* the latest */
    uint64_t first_address, trip, visit; /* for the writer */
};

#define REACH_DEPTH 4

/* The addresses that an operand used in a visit to a loop: `size` bytes at the base, plus any trip
 * of each of the nested loops times that loop's stride. */
struct reach {
    uint64_t base, low, high; /* the last two bound what was seen */
    uint64_t pattern;         /* a hash of the addresses in their order, less the base */
    struct progression {
        int64_t stride, trips;
    } loops[REACH_DEPTH]; /* the outermost first */
    uint32_t size;
    uint8_t depth;
    uint8_t is_irregular; /* only the bounds and the pattern hold */
    uint8_t has_gaps;     /* it left out some of those places */
    uint8_t writes;
};

#define UNKNOWN_TRIPS (-1)

/* An operand's reach in one visit to a loop around it, which may be a caller's. Of the visits that
 * were seen whole, one is kept. */
struct segment_sweep {
    uint32_t step, loop;
    uint32_t inner; /* the loop inside that one in which it ran, or 0 */
    uint32_t count; /* the trips in which it ran */
    uint64_t visit;
    int64_t trips_before; /* before trip 0: in the visit, or with `from_start` in all of them */
    int64_t growth;       /* of the inner loop's trips, from one trip to the next */
    uint8_t is_whole, has_ended, from_start;
    uint8_t changes; /* it was irregular, and had another pattern in another whole visit */
    uint32_t whole_visits;
    struct reach reach;
};

enum edge_kind {
    EDGE_FLOW,    /* the sink reads what the source wrote */
    EDGE_ANTI,    /* it overwrites what the source read, from before the source's trip */
    EDGE_REUSE,   /* it overwrites what the source wrote in an earlier trip */
    EDGE_NESTING, /* the source is a loop that ran inside this one */
    EDGE_EXIT,    /* the sink can leave the loop */
    EDGE_KIND_COUNT
};

/* Two instructions that met in a register or in memory. `loop` is the innermost one of which they
 * shared a visit. */
struct edge_key {
    uint32_t source, sink; /* steps; an unknown source is 0 */
    uint32_t loop;
    uint8_t kind, via; /* see isa/dataflow.h */
    uint16_t is_carried;
};

struct segment_edge {
    struct edge_key key;
    uint8_t moves : 1;  /* the address changed during a visit */
    uint8_t shifts : 1; /* the first address of a trip did */
    uint8_t recurs : 1; /* two trips had the same first address */
    uint8_t off_stack : 1;
    uint16_t least_distance, most_distance; /* in trips, up to FAR_DISTANCE; 0 if unknown */
    uint32_t trip_start;                    /* the rest is for the writer */
    uint64_t visit, first_address;
};
