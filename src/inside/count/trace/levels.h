/* The loops and calls that the traced thread is in. Time is the number of instructions since the
 * window opened. Only for the thread that has the window open. */
#pragma once

#include "count/trace/level.h"

#define MOST_LEVELS 32
#define MOST_FRAMES 1024

struct levels {
    uint32_t now, depth, frame_count;
    bool knows_place; /* it has seen an instruction of the present function */
    bool is_too_deep;
    struct level of[MOST_LEVELS];  /* the outermost first */
    uintptr_t frames[MOST_FRAMES]; /* where each call has its return address */
};

extern struct levels levels __attribute__((visibility("hidden")));

void levels_begin(void);
void levels_end(void);

/* The thread is at an instruction of that loop, or of none. `from` is the step before. */
void levels_move(struct traced_loop *loop, bool is_head, uint32_t from);
void levels_call(uintptr_t return_slot);
/* Ends the calls whose frames the stack no longer has. */
void levels_unwind(uintptr_t stack_pointer);

/* Whether a loop that is not yet known has begun a new trip, and needs only a few more. */
bool levels_await_trips(void);

/* The innermost level whose visit had begun at that time, or NULL. */
static inline struct level *levels_common(uint32_t time)
{
    for (uint32_t depth = levels.depth; depth--;)
        if (levels.of[depth].visit_start <= time)
            return &levels.of[depth];
    return NULL;
}

static inline struct level *levels_innermost(void)
{
    return &levels.of[levels.depth - 1];
}

static inline void levels_note(uint32_t traits)
{
    if (levels.depth)
        levels_innermost()->traits |= traits;
}
