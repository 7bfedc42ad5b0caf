/* For every instruction in the cache, how to get the program's own state from the thread's. That is
 * what a signal handler, an unwinder or a garbage collector must see. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Where the program is. */
enum place {
    PLACE_FIXED,    /* at `offset` in the block */
    PLACE_COPY,     /* as far beyond that as the thread is beyond the mark */
    PLACE_TARGET,   /* where the block's branch leads */
    PLACE_ON_STACK, /* returning, to the address on top of the stack */
    PLACE_IN_RAX
};

/* Where the counters think that it is. */
enum node { NODE_ELSEWHERE, NODE_IN, NODE_OUT };

/* It holds from its position in a lane up to the next mark. */
struct mark {
    uint32_t at, block;
    uint16_t offset;
    uint16_t place : 3, node : 2;
    uint16_t saves_register : 1, saved_register : 4; /* the program's value is in slots.saved */
    uint16_t saves_rax : 1;
    uint16_t pushed : 1;  /* a word of ours is on top of the stack */
    uint16_t in_loop : 1; /* the block's travel has yet to be added to its counter */
};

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
