/* One visit to a loop: see count/trace/levels.h. */
#pragma once

#include "base/macros.h"
#include "count/trace/nests.h"

struct level {
    struct traced_loop *loop;
    uint32_t record;    /* the loop's */
    uint32_t frame;     /* how many calls were open when it began */
    uint32_t recursion; /* how many visits to the same loop were */
    uint32_t visit_start, trip_start;
    uint32_t trips; /* that have begun */
    uint32_t traits;
    uint64_t visit;               /* differs from all others, in any window */
    bool is_whole, trip_is_whole; /* they did not begin before we looked */
    bool is_counted;              /* `passes_before` includes those of untraced code */
    int64_t passes_before;        /* of the loop's head, before the first trip that we saw */
    struct sweep *sweeps;         /* of this visit */
    struct footprint footprint, after_first_trip;
    uint32_t trip_starts[FAR_DISTANCE]; /* a ring */
};

/* The trips of the visit that have been seen whole, if the present one has not ended. */
static inline uint32_t level_whole_trips(const struct level *level)
{
    return level->trips - 1 - (!level->is_whole && level->trips > 1);
}

/* How many trips ago that time was, up to FAR_DISTANCE. It lies in an earlier trip of the visit. */
static inline unsigned level_distance(const struct level *level, uint32_t time)
{
    unsigned low = 1, high = MIN(level->trips - 1, FAR_DISTANCE);
    for (unsigned middle = low; low < high; middle = (low + high) / 2) {
        if (level->trip_starts[(level->trips - 1 - middle) % FAR_DISTANCE] <= time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
