/* For every instruction in the cache, how to get the program's own state from the thread's. That is
 * what a signal handler, an unwinder or a garbage collector must see. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "count/lane.h"

struct slots;

/* NULL if the address is not in the cache. */
const struct mark *mark_at(uintptr_t address);

/* Turns the thread's registers into the program's. */
void mark_undo(const struct mark *mark, const struct slots *slots, greg_t *registers);
/* Turns them back, keeping changes to any but rip and rsp. `before` is what mark_undo was given. */
void mark_redo(const struct mark *mark, struct slots *slots, const greg_t *before,
               greg_t *registers);

/* The index in a ucontext_t of an enum general_register. */
int context_index(unsigned general_register);
