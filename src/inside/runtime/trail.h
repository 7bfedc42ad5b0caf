/* The words of a stack that decided a walk over it. While they stay the same, so does its path, and
 * comparing them costs far less than walking again. For the stack's own thread. */
#pragma once

#include "runtime/process.h"
#include "runtime/unwind.h"

#define LONGEST_TRAIL 192

struct trail {
    struct caller from;
    uintptr_t top;        /* of the stack; 0 if the walk cannot be told by its words */
    uintptr_t fp_address; /* where the cursor's frame pointer was read, or 0 */
    uint32_t generation, count;
    bool needs_fp; /* that of `from` */
    struct {
        uintptr_t address, value;
    } words[LONGEST_TRAIL];
};

void trail_begin(struct trail *trail, struct caller from, struct address_range stack);

/* After each step to a caller, with the rule that it took and the cursor's new stack pointer. */
void trail_add_step(struct trail *trail, const struct frame_rule *rule, uintptr_t sp);

static ALWAYS_INLINE bool trail_holds(const struct trail *trail, struct caller from,
                                      struct address_range stack)
{
    if (!trail->top || trail->top != stack.high || trail->from.sp != from.sp ||
        trail->from.return_address != from.return_address ||
        (trail->needs_fp && trail->from.fp != from.fp) ||
        trail->generation != LOAD(process.generation))
        return false;
    for (uint32_t i = 0; i < trail->count; i++)
        if (*(const uintptr_t *)trail->words[i].address != trail->words[i].value)
            return false;
    return true;
}
