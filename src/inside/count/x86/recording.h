/* The sequences with which traced code fills its bank's buffer, from the top down. They leave the
 * flags alone, and are used as those of sequences.h are. Hold the lock. */
#pragma once

#include "count/trace/scripts.h"
#include "count/x86/emit.h"

/* Takes room for the block's record, or leaves for the dispatcher through the cold lane. */
void emit_record_start(struct arena *arena, uint32_t block, struct mark mark);

/* Before the instruction at the mark's offset. Returns whether it wrote anything. */
bool emit_addresses(struct lane *lane, struct mark mark);
