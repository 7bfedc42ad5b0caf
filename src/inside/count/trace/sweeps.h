/* The reach of each operand in each loop around it, from which the merge works out what happens in
 * the trips that no window saw. Only for the thread that has the window open. */
#pragma once

#include "count/trace/level.h"

bool sweeps_start(void);

/* An operand of the innermost level's own code, or of a function that it calls, used those bytes.
 * `cached` is the operand's own, and starts as NULL. */
void sweeps_add(struct sweep **cached, uint32_t step, struct reach use);

/* When a visit is left, or no longer followed. `outer` is the level around it, or NULL. */
void sweeps_close(struct level *level, struct level *outer, bool has_ended);
