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
    bool is_skimming;              /* only loops and calls are followed, and nothing is recorded */
    uintptr_t lowest_stack;        /* that the thread has used */
    struct level of[MOST_LEVELS];  /* the outermost first */
    uintptr_t frames[MOST_FRAMES]; /* where each call has its return address */
    uint64_t paths[MOST_FRAMES + 1]; /* the sum of the hashes of the calls that lead to each */
};

extern struct levels levels __attribute__((visibility("hidden")));

/* Tells apart the ways in which a level's code can have called the present function. */
static inline uint64_t levels_path_from(const struct level *level)
{
    return levels.paths[levels.frame_count] - levels.paths[level->frame];
}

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
