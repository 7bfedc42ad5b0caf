/* What a call path says of its time's cause, where no clock can: formatting is I/O, and a pool that
 * spins is idle. Not thread-safe. */
#pragma once

#include "merge/catalogue.h"

/* The cause of time at that context, which the runtime took for `measured`. */
enum cause cause_at(struct catalogue *catalogue, int64_t context, enum cause measured);

/* The thread spun or yielded at that context. Call it for all such before cause_at. */
void note_spinning(struct catalogue *catalogue, int64_t context);
