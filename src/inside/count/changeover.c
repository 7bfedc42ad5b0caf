#include "count/changeover.h"

#include <stdlib.h>

#include "count/totals.h"
#include "isa/instruction.h"

void changeover_leak(struct bank *bank, struct departure departure, int times)
{
    const struct mark *mark = departure.mark;
    struct basic_block *block = &graph.blocks[mark->block];
    uint64_t *count_words = bank_count_words(bank);
    enum edge leak = mark->node == NODE_IN ? EDGE_LEAK_IN : EDGE_LEAK_OUT;
    count_words[graph_leak(block, leak)] += times;
    totals_add(bank, mark->block, leak, times);
    if (mark->in_loop) {
        count_words[block->count_words[EDGE_BODY]] += departure.travel * times;
        totals_add(bank, mark->block, EDGE_BODY,
                   (int64_t)departure.travel / abs(block->stride) * times);
    }
}

/* A mask or a repetition has a count word of its own, which may or may not have been passed. */
static bool is_near_amount(const struct basic_block *block, size_t offset)
{
    struct shape shape;
    for (size_t at = 0; at < block->length; at += shape.length) {
        shape = shape_of(graph.bytes + block->bytes + at, block->length - at);
        if (shape.repeat || (shape.mask.lanes && at == offset))
            return true;
    }
    return false;
}

bool changeover_can_split(struct departure departure)
{
    const struct mark *mark = departure.mark;
    const struct basic_block *block = &graph.blocks[mark->block];
    return mark->node != NODE_ELSEWHERE && mark->place <= PLACE_COPY &&
           departure.address - block->address < block->length &&
           !is_near_amount(block, departure.address - block->address) && graph_has_room();
}

void changeover_split(struct bank *bank, struct departure departure)
{
    const struct mark *mark = departure.mark;
    struct basic_block *block = &graph.blocks[mark->block];
    uint64_t *count_words = bank_count_words(bank);
    count_words[graph_leak(block, EDGE_LEAK_IN)]++;
    if (mark->in_loop)
        count_words[block->count_words[EDGE_BODY]] += departure.travel;
    if (mark->node == NODE_OUT && block->count_words[EDGE_BODY] > EDGE_DERIVED)
        count_words[block->count_words[EDGE_BODY]] -= mark->in_loop ? abs(block->stride) : 1;
    if (departure.address == block->address)
        return;
    struct basic_block *start = &graph.blocks[graph_add_block(block->routine, block->address)];
    start->bytes = block->bytes;
    start->length = (uint16_t)(departure.address - block->address);
    count_words[start->count_words[EDGE_BODY] = graph_add_count_word(block->routine)]++;
}
