/* What a call path says of its time's cause, where no clock can: formatting is I/O, and a pool that
 * spins is idle. Not thread-safe. */
#pragma once

#include "merge/catalogue.h"

/* The cause of time at that context, which the runtime took for `measured`. */
enum cause cause_at(struct catalogue *catalogue, int64_t context, enum cause measured);

/* Call it for all samples before cause_at. `has_waited`: it fell at a pause instruction. */
void note_spinning(struct catalogue *catalogue, int64_t context, bool has_waited);

/* Likewise for each blocking call that reads or writes, on a file or not. */
void note_file_call(struct catalogue *catalogue, int64_t context);
