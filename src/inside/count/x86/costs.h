/* What the inserted sequences cost, in micro-operations. The plan avoids the dear ones, and the
 * merge estimates from their sum how much counting has slowed each loop. */
#pragma once

#include "base/macros.h"
#include "count/graph.h"

enum cost {
    COST_OF_ADD = 2,
    COST_WITH_LIVE_FLAGS = 5,
    COST_OF_DETOUR = 4,
    COST_OF_LOOP_VISIT = 7,
    COST_OF_CALL = 8, /* with the check at its landing */
    COST_OF_RETURN = 6,
    COST_OF_LOOKUP = 12,
    COST_OF_AMOUNT = 8,
    COST_OF_MASK_SITE = 1,
    COST_OF_MASK_STUB = 20,
    COST_OF_CHECKED_WORD = 4,
};

static inline enum cost cost_of_count_word(uint8_t live_flags)
{
    return live_flags ? COST_WITH_LIVE_FLAGS : COST_OF_ADD;
}

static inline void cost_add(uint32_t block, enum edge edge, unsigned cost)
{
    uint16_t *sum = &graph.blocks[block].costs[edge];
    *sum = (uint16_t)MIN(*sum + cost, UINT16_MAX);
}
