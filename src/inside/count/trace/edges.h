/* The dependences between instructions, each kept once for each loop. Only for the thread that has
 * the window open. */
#pragma once

#include "count/trace/level.h"

/* An instruction, as its record, and when it ran. A time of 0 is before the window. */
struct origin {
    uint32_t time, step;
};

/* The instruction that is running, and the place that it uses. */
struct use {
    uint32_t step;
    uint8_t via;
    bool is_on_stack;
    uintptr_t address;
};

bool edges_start(void);

/* `level` holds both in its visit. A source that is not known must be from an earlier trip. */
void edges_add(struct level *level, enum edge_kind kind, struct origin source,
               const struct use *use);

/* One of the kinds that are no dependence. */
void edges_note(struct level *level, enum edge_kind kind, uint32_t source, uint32_t sink,
                bool is_carried);
