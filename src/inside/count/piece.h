/* The code that is being translated: all of one function that an address leads to without a call,
 * in its original order. discover.c finds it, plan.c places its count words, and translate.c writes
 * it. Hold the lock. */
#pragma once

#include "count/area.h"
#include "count/graph.h"

#define COST_CLASSES 192
#define WINDOW_SIZE (1U << 20)

struct step {
    uint8_t bytes[LONGEST_INSTRUCTION + 1]; /* a copy, because another thread may be writing them */
    struct shape shape;
    uint32_t offset; /* in the window */
    uint32_t block;  /* not 0 if it starts one */
    uint8_t live_flags;
};

/* What is known of a block only while it is translated. */
struct draft {
    struct step *first, *last;
    struct step *counted; /* the body's count word goes before it; in a loop, this is the step */
    uint64_t weight;      /* a guess at how often it runs */
    uint32_t landing;     /* the block to which its call returns */
    uint8_t live_after;
    bool is_loop_head, is_inner_loop_head, needs_care;
};

struct piece {
    struct area *area;
    struct address_range window;
    bool may_change;
    uint32_t routine, entry, first_block;
    uint32_t step_count, block_count;
    struct step steps[MOST_STEPS];
    struct draft drafts[MOST_STEPS];
    /* Scratch space. */
    uintptr_t pending[MOST_STEPS];
    uint64_t starts[WINDOW_SIZE / 64]; /* a bit for each offset that starts a block; left zeroed */
    uint32_t next_edge[4 * MOST_STEPS + 4],
        first_edge[COST_CLASSES]; /* the latter is left zeroed */
    uint32_t parents[2 * MOST_STEPS + 1];
    uint16_t step_at[WINDOW_SIZE]; /* believed only if that step has this offset */
};

/* Adds the blocks to the graph. Returns FLOW_NEXT, or why not even one instruction can run. */
enum flow piece_discover(struct piece *piece, struct area *area, uintptr_t address);
void piece_plan(struct piece *piece);

static inline bool piece_has(const struct piece *piece, uint32_t block)
{
    return block - piece->first_block < piece->block_count;
}

static inline struct draft *piece_draft(struct piece *piece, uint32_t block)
{
    return &piece->drafts[block - piece->first_block];
}

static inline bool flow_falls_through(enum flow flow)
{
    return flow == FLOW_NEXT || flow == FLOW_TRAP || flow_is_conditional(flow);
}

#define EACH_BLOCK(id, piece) for (uint32_t id = (piece)->first_block; piece_has(piece, id); id++)
