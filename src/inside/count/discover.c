/* Finds a piece's instructions, and cuts them into blocks. */
#include <string.h>

#include "base/pages.h"
#include "count/areas.h"
#include "count/guest.h"
#include "count/piece.h"
#include "count/x86/gate.h"

#define LONGEST_BLOCK 512 /* instructions */
#define STARTS_BLOCK 1

static struct shape_memo memo;

struct search {
    struct piece *piece;
    size_t pending;       /* addresses in piece->pending */
    bool may_meet_blocks; /* some of this code may have been translated */
    uintptr_t readable_page;
};

static struct step *step_at(struct piece *piece, uintptr_t address)
{
    if (!range_holds(piece->window, address))
        return NULL;
    uint32_t offset = (uint32_t)(address - piece->window.low), index = piece->step_at[offset];
    return index < piece->step_count && piece->steps[index].offset == offset ? &piece->steps[index]
                                                                             : NULL;
}

/* Parts of an area of generated code may have been protected since it was found. */
static size_t readable_size(struct search *search, uintptr_t address)
{
    const struct area *area = search->piece->area;
    if (area->is_file)
        return MIN(area->code.range.high - address, LONGEST_INSTRUCTION);
    uintptr_t page = address & ~(SMALL_PAGE - 1), rest = page + SMALL_PAGE - address;
    if (page != search->readable_page && !page_is_readable(page))
        return 0;
    search->readable_page = page;
    return rest >= LONGEST_INSTRUCTION || page_is_readable(page + SMALL_PAGE) ? LONGEST_INSTRUCTION
                                                                              : rest;
}

/* It is not yet one of the piece's steps. */
static struct step *decode(struct search *search, uintptr_t address)
{
    struct piece *piece = search->piece;
    struct step *step = &piece->steps[piece->step_count];
    size_t size = readable_size(search, address);
    if (LIKELY(size == LONGEST_INSTRUCTION))
        memcpy(step->bytes, (const void *)address, LONGEST_INSTRUCTION);
    else
        memcpy(step->bytes, (const void *)address, size);
    step->shape = *isa_shape(&memo, step->bytes, size);
    step->offset = (uint32_t)(address - piece->window.low);
    step->block = 0;
    return step;
}

static bool can_run(const struct step *step, uintptr_t address)
{
    return step->shape.flow < FLOW_FOREIGN || address == (uintptr_t)gate_check_in;
}

/* After other calls the next instruction is found when the call returns. */
static bool has_landing(const struct piece *piece, enum flow flow)
{
    return flow_is_call(flow) && !piece->area->needs_care;
}

static bool is_unknown(struct search *search, uintptr_t address)
{
    struct piece *piece = search->piece;
    struct step *known = step_at(piece, address);
    if (known)
        known->block = STARTS_BLOCK;
    return !known && range_holds(piece->window, address) && piece->step_count < MOST_STEPS - 1 &&
           !(search->may_meet_blocks && graph_block_at(piece->area, address));
}

static void follow(struct search *search, uintptr_t address)
{
    struct piece *piece = search->piece;
    for (unsigned length = 0; is_unknown(search, address); length++) {
        struct step *step = decode(search, address);
        enum flow flow = step->shape.flow;
        if (!can_run(step, address))
            return;
        piece->step_at[step->offset] = (uint16_t)piece->step_count++;
        if (length % LONGEST_BLOCK == 0 || step[-1].shape.flow != FLOW_NEXT)
            step->block = STARTS_BLOCK;
        if (flow_has_target(flow) && flow != FLOW_CALL)
            piece->pending[search->pending++] = isa_target(&step->shape, step->bytes, address);
        if (flow == FLOW_TRAP || (!flow_falls_through(flow) && !has_landing(piece, flow)))
            return;
        address += step->shape.length;
    }
}

static void add_block(struct piece *piece, struct step *first)
{
    first->block = graph_add_block(piece->routine, piece->window.low + first->offset);
    struct basic_block *block = &graph.blocks[first->block];
    struct step *step = first;
    block->bytes = graph.byte_count;
    for (;; step++) {
        memcpy(graph.bytes + graph.byte_count, step->bytes, sizeof step->bytes);
        graph.byte_count += step->shape.length;
        if (step + 1 == piece->steps + piece->step_count || step[1].block)
            break;
    }
    block->length = (uint16_t)(graph.byte_count - block->bytes);
    if (flow_has_target(step->shape.flow))
        block->distance = (int32_t)isa_constant(&step->shape, step->bytes);
    piece->drafts[piece->block_count++] = (struct draft){.first = first, .last = step};
}

static void add_blocks(struct piece *piece)
{
    uint32_t first = UINT32_MAX, last = 0;
    for (const struct step *step = piece->steps; step < piece->steps + piece->step_count; step++) {
        piece->starts[step->offset / 64] |= (uint64_t)step->block << step->offset % 64;
        first = MIN(first, step->offset / 64);
        last = MAX(last, step->offset / 64);
    }
    piece->first_block = graph.block_count;
    piece->block_count = 0;
    for (uint32_t word = first; word <= last; word++)
        for (uint64_t *bits = &piece->starts[word]; *bits; *bits &= *bits - 1)
            add_block(piece, &piece->steps[piece->step_at[64 * word + __builtin_ctzll(*bits)]]);
}

static uint32_t successor_at(struct search *search, uintptr_t address)
{
    const struct piece *piece = search->piece;
    const struct step *step = step_at(search->piece, address);
    if (step)
        return step->block;
    uint32_t old = search->may_meet_blocks ? graph_block_at(piece->area, address) : 0;
    return graph.blocks[old].routine == piece->routine ? old : 0;
}

/* No compiler does this, but hand-written code may return a result in the flags. */
static bool reads_flags_first(const struct draft *draft)
{
    uint8_t unset = ALL_FLAGS;
    for (const struct step *step = draft->first; step <= draft->last && unset; step++) {
        if (step->shape.flags_read & unset && step->shape.flow != FLOW_SYSTEM_CALL)
            return true;
        unset &= ~step->shape.flags_killed;
    }
    return false;
}

static void connect(struct search *search, uint32_t id)
{
    struct piece *piece = search->piece;
    struct basic_block *block = &graph.blocks[id];
    struct draft *draft = piece_draft(piece, id);
    enum flow flow = draft->last->shape.flow;
    if (flow_falls_through(flow))
        block->next = successor_at(search, block->address + block->length);
    if (flow_has_target(flow) && flow != FLOW_CALL)
        block->taken = successor_at(search, block_target(block));
    if (has_landing(piece, flow))
        draft->landing = successor_at(search, block->address + block->length);
    if (piece_has(piece, draft->landing))
        draft->needs_care = reads_flags_first(piece_draft(piece, draft->landing));
}

enum flow piece_discover(struct piece *piece, struct area *area, uintptr_t address)
{
    struct address_range function = area_function_around(area, address);
    piece->area = area;
    piece->window.low = address - MIN(address - function.low, WINDOW_SIZE / 2);
    piece->window.high = MIN(function.high, piece->window.low + WINDOW_SIZE);
    piece->step_count = 0;
    piece->may_change = area_may_change(area, function);
    piece->routine = graph_routine_at(area, function.low);
    struct search search = {piece, .may_meet_blocks = piece->routine || piece->may_change};
    follow(&search, address);
    if (!piece->step_count)
        return piece->steps[0].shape.flow;
    while (search.pending)
        follow(&search, piece->pending[--search.pending]);
    if (!piece->routine)
        piece->routine = graph_add_routine(area, function.low, piece->may_change);
    add_blocks(piece);
    piece->entry = piece->steps[0].block;
    EACH_BLOCK (id, piece)
        connect(&search, id);
    return FLOW_NEXT;
}
