/* Writes the cache's copy of the program's code. Hold the lock, and see first that the graph and
 * the area's arena have room. */
#pragma once

#include "count/piece.h"

bool translate_start(void);

/* The block at an address, with a door and that entry. It is translated if need be. On failure the
 * result is NULL, and `obstacle` says what the instruction there is. */
struct basic_block *translate_block(struct area *area, uintptr_t address, int entry,
                                    enum flow *obstacle);

/* A stub in `arena` that takes an exit to its address through a table, wherever that is. */
uint8_t *translate_far_exit(struct arena *arena, const struct exit *exit);
