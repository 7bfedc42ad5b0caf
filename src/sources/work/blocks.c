#include "sources/work/blocks.h"

#include <stdlib.h>

#include "base/hash.h"
#include "isa/instruction.h"

static struct term *term_for(struct blocks *blocks, size_t first, int64_t context,
                             enum trigger trigger)
{
    for (size_t i = first; i < blocks->terms.count; i++)
        if (blocks->terms.items[i].context == context && blocks->terms.items[i].trigger == trigger)
            return &blocks->terms.items[i];
    struct term *term = LIST_ADD(blocks->terms);
    term->context = context;
    term->trigger = trigger;
    return term;
}

static void add_instructions(struct blocks *blocks, size_t first, const struct counted_block *block)
{
    struct location location = block->location;
    int64_t context = block->context;
    uint64_t until = context == NONE ? 0 : UINT64_MAX;
    for (size_t at = 0; at < block->length;
         at += shape_of(block->bytes + at, block->length - at).length) {
        location.address = block->location.address + at;
        if (location.address >= until)
            context = catalogue_instruction(blocks->catalogue, location, &until);
        const struct instruction_work *one = work_of(block->bytes + at, block->length - at);
        struct work *sum = &term_for(blocks, first, context, WHEN_RUN)->work;
        work_add(sum, block->is_amount ? &one->per_unit : &one->fixed, 1);
    }
}

/* Only a block's last instruction can be a branch. The record of any other transfer says that it
 * was taken, though for a call or a wait the loop goes on below it. */
static void add_effects(struct blocks *blocks, size_t first, const struct counted_block *block)
{
    struct location location = block->location;
    const struct function_loops *function = catalogue_loops(blocks->catalogue, location);
    if (!function || !function->effects.count)
        return;
    const struct loop_effect *effect = LIST_FLOOR(function->effects, location.address - 1),
                             *end = function->effects.items + function->effects.count;
    for (effect = effect ? effect + 1 : function->effects.items;
         effect < end && effect->address - location.address < block->length; effect++) {
        size_t at = effect->address - location.address;
        bool is_branch = flow_is_conditional(shape_of(block->bytes + at, block->length - at).flow);
        struct term *term =
            term_for(blocks, first, catalogue_whole(blocks->catalogue, location, effect->loop),
                     is_branch ? effect->trigger : WHEN_RUN);
        term->entries += effect->entries;
        term->trips += effect->trips;
    }
}

struct term_range block_terms(struct blocks *blocks, const struct counted_block *block)
{
    int64_t *known =
        map_at(&blocks->known, KEY(block->location.module, (int64_t)block->location.address,
                                   (int64_t)hash_bytes(0, block->bytes, block->length),
                                   block->is_amount, block->context));
    if (*known == NONE) {
        size_t first = blocks->terms.count;
        add_instructions(blocks, first, block);
        if (!block->is_amount && block->context == NONE)
            add_effects(blocks, first, block);
        *known = (int64_t)(first << 24 | (blocks->terms.count - first));
    }
    const struct term *first = blocks->terms.items + (*known >> 24);
    return (struct term_range){first, first + (*known & 0xffffff)};
}

void blocks_free(struct blocks *blocks)
{
    map_free(&blocks->known);
    free(blocks->terms.items);
}
