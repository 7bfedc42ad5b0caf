/* The control-flow graph of all translated code, and which of its edges have count words.
 *
 * A block is itself an edge, its body, from its way in to its way out. Calls, returns and indirect
 * branches lead to one node that stands for everywhere else, and doors lead from it. As much flows
 * into each node as out of it, so the edges of a spanning tree need no count words.
 *
 * Items are numbered from 1, and never move or go. Hold the lock, except to read an item that
 * translated code or a mark has named. */
#pragma once

#include "count/bank.h"
#include "isa/shape.h"

#define MOST_BLOCKS (1U << 21)
#define MOST_STEPS 16384 /* instructions that are translated at once */

enum edge {
    EDGE_DOOR,
    EDGE_BODY,
    EDGE_NEXT,
    EDGE_TAKEN,
    EDGE_LEAK_IN, /* away from the way in or out, by a signal whose handler did not return */
    EDGE_LEAK_OUT,
    EDGE_COUNT
};

/* In place of a count word's number, as 0 is for an absent edge. */
#define EDGE_DERIVED 1

/* The ways into a block from outside its routine. The first are those of the tables. */
enum entry { ENTRY_DIRECT_CALL = TABLE_COUNT, ENTRY_DOOR, ENTRY_COUNT };

struct basic_block {
    uintptr_t address;
    uint8_t *code;
    int32_t entries[ENTRY_COUNT]; /* 1 + twice the distance from `code`; 0 if absent */
    int32_t distance;             /* from its end to where its branch leads */
    uint32_t count_words[EDGE_COUNT];
    uint32_t next, taken; /* blocks; 0 is everywhere else */
    uint32_t routine, sibling, bytes;
    int32_t stride; /* if not 0, the body's count word adds up the travel of `step_register` */
    uint16_t costs[EDGE_LEAK_IN]; /* micro-operations of ours in each pass of an edge */
    uint16_t length;
    uint8_t live_flags, step_register;
    bool step_is_wide;
    bool is_amount; /* one instruction, whose count word adds up its lanes or repetitions */
};

/* Blocks that may lead straight to each other: those of one function, or of one piece of code that
 * may change. */
struct routine {
    struct area *area;
    uintptr_t start;
    uint32_t first_block, sibling;
    struct sampled_mask *masks; /* see count/x86/masks.h */
    uint32_t mask_samples;
    int64_t masks_due;
};

enum exit_kind {
    EXIT_CHECK_IN,
    EXIT_MISS,
    EXIT_JUMP, /* to code that is not linked yet */
    EXIT_CALL,
    EXIT_SYSTEM_CALL,
    EXIT_STALE,      /* the block's bytes have changed */
    EXIT_NEEDS_CARE, /* its call returns something in the flags */
    EXIT_TRACE,      /* there is no room for the block's record */
    EXIT_KIND_COUNT
};

struct exit {
    uint8_t *site; /* the displacement to patch, or the system call */
    uintptr_t address;
    uint32_t block;
    uint8_t kind, table;
};

struct graph {
    struct basic_block *blocks;
    struct routine *routines;
    struct exit *exits;
    uint32_t *routine_of_count_word;
    uint8_t *bytes; /* the blocks' own */
    uint32_t block_count, routine_count, exit_count, count_word_count, byte_count;
};

extern struct graph graph __attribute__((visibility("hidden")));

bool graph_start(void);
/* Whether the largest piece of code would still fit. The functions that add assume it. */
bool graph_has_room(void);

uint32_t graph_add_routine(struct area *area, uintptr_t start, bool may_change);
uint32_t graph_add_block(uint32_t routine, uintptr_t address);
uint32_t graph_add_count_word(uint32_t routine);
uint32_t graph_add_exit(struct exit exit);
/* The count word of a leak, added on first use. */
uint32_t graph_leak(struct basic_block *block, enum edge leak);

/* The routine and the block that start at an address now, or 0. */
uint32_t graph_routine_at(const struct area *area, uintptr_t start);
uint32_t graph_block_at(const struct area *area, uintptr_t address);
/* Lets graph_block_at find a block that has been translated. */
void graph_offer(uint32_t block);
/* graph_block_at no longer finds its blocks. */
void graph_withdraw(uint32_t routine);

static inline uint8_t *block_entry(const struct basic_block *block, int entry)
{
    return block->entries[entry] ? block->code + (block->entries[entry] - 1) / 2 : NULL;
}

static inline uintptr_t block_target(const struct basic_block *block)
{
    return block->address + block->length + (uintptr_t)(intptr_t)block->distance;
}

#define EACH_BLOCK_OF(id, routine) \
    for (uint32_t id = (routine)->first_block; id; id = graph.blocks[id].sibling)
