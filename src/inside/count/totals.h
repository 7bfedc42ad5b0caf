/* Running totals of a thread's work, which the runtime can read at any call.
 *
 * Only the edges that have count words add to them. Each node has a level, which is the work on the
 * tree's path to it from everywhere else, and an edge adds its own work less the rise in level. So
 * the totals are exact wherever the level is 0. Nothing is added for our own code or an OpenMP
 * runtime's. Hold the lock to plan; the rest only reads. */
#pragma once

#include "count/bank.h"
#include "count/piece.h"

/* An amount for each measure. */
struct amounts {
    int32_t of[MEASURE_COUNT];
};

bool totals_start(void);

/* Once the piece's count words are placed. */
void totals_plan(struct piece *piece);

struct amounts totals_of_edge(uint32_t block, enum edge edge);

/* Of one repetition of a string instruction, or one lane of a masked one. */
struct amounts totals_of_unit(const struct step *step, const struct area *area);

/* Adds what that many passes of an edge would have added. */
void totals_add(struct bank *bank, uint32_t block, enum edge edge, int64_t times);

/* Neighbouring count words use different copies, so that one addition need not wait for the last.
 */
static inline uint32_t totals_slot(enum measure measure, uint32_t count_word)
{
    return offsetof(struct bank, totals) +
           (measure * TOTAL_COPIES + count_word % TOTAL_COPIES) * sizeof(uint64_t);
}
