/* The union of intervals that come in any order, in bounded memory. When it is full it forgets the
 * oldest quarter, and takes nothing from before that. Starts zeroed, and holds no pointer, so it
 * may lie in shared memory. For one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef COVERAGE_ROOM
#define COVERAGE_ROOM 32768
#endif

/* Without its end. */
struct interval {
    int64_t start, end;
};

/* Sorted and apart, with a gap at the last change: most intervals come near the one before. */
struct coverage {
    uint32_t before, after; /* how many lie on each side of the gap */
    int64_t horizon;
    struct interval items[COVERAGE_ROOM];
};

typedef void piece_taker(void *context, struct interval piece);

/* Gives each part that was not yet covered to `take`. False if some lay before the horizon. */
bool coverage_add(struct coverage *coverage, struct interval added, piece_taker *take,
                  void *context);

bool coverage_holds(const struct coverage *coverage, int64_t time);

/* Where the horizon will be after the next addition. */
int64_t coverage_next_horizon(const struct coverage *coverage);
