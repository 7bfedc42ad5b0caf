/* Keeps the counts exact when a thread leaves a block in the middle. Hold the lock. */
#pragma once

#include "count/guest.h"
#include "count/marks.h"

/* The thread is at `address`, by that mark, and has made `travel` in a loop without a count word.
 */
struct departure {
    const struct mark *mark;
    uintptr_t address;
    uint64_t travel;
};

/* For a signal: the block counts as a whole or not at all. With `times` -1, the thread is back. */
void changeover_leak(struct bank *bank, struct departure departure, int times);

/* Whether changeover_split can tell what has run of the block. */
bool changeover_can_split(struct departure departure);
/* Only the instructions before the address count. Running totals are not kept right. */
void changeover_split(struct bank *bank, struct departure departure);
