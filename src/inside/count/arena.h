/* Memory for translated code, near enough to the original that an operand relative to rip needs
 * only a new displacement. A program at a low address has no room below it and its heap above it,
 * so its code is far away, and has absolute operands. The memory is never freed, because a thread
 * may still be in it. Hold the lock unless noted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "count/lane.h"

struct arena {
    struct lane hot, cold;
    uint8_t *data, *data_end;
};

/* Far from the address if there is no room near it; NULL if there is none at all. */
struct arena *arena_near(uintptr_t address);
/* Whether the largest piece of code would still fit. */
bool arena_has_room(const struct arena *arena);
/* Zeroed, and aligned for pointers. */
void *arena_data(struct arena *arena, size_t size);

/* The lane that holds an address, or NULL. Needs no lock; async-signal-safe. */
const struct lane *arena_lane_of(uintptr_t address);
