/* Decides which edges of a piece get count words, so that as few as possible run, and where. */
#include <stdlib.h>

#include "base/macros.h"
#include "count/guest.h"
#include "count/piece.h"
#include "count/x86/costs.h"

#define FIRST_WEIGHT 4096
#define HEAVIEST ((uint64_t)1 << 36)
#define TRIPS 8 /* of a loop, as a guess */
#define LONGEST_STRIDE (1 << 20)
static uint8_t live_at(uint32_t block)
{
    return block ? graph.blocks[block].live_flags : ALL_FLAGS;
}

/* The ABI keeps no flags across calls, returns or jumps through the linkage table. */
static uint8_t live_after(const struct piece *piece, const struct basic_block *block,
                          const struct shape *last)
{
    if (flow_is_call(last->flow) || last->flow == FLOW_RETURN ||
        (last->flow == FLOW_INDIRECT_JUMP && last->relative_at))
        return piece->area->needs_care ? ALL_FLAGS : 0;
    if (last->flow == FLOW_JUMP)
        return live_at(block->taken);
    return live_at(block->next) | (flow_is_conditional(last->flow) ? live_at(block->taken) : 0);
}

static void find_live_flags(struct piece *piece)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = piece->block_count; i--;) {
            struct draft *draft = &piece->drafts[i];
            struct basic_block *block = &graph.blocks[piece->first_block + i];
            uint8_t live = live_after(piece, block, &draft->last->shape);
            if (draft->counted && live == draft->live_after)
                continue;
            draft->live_after = live;
            draft->counted = draft->first;
            for (struct step *step = draft->last + 1; step-- != draft->first;) {
                live = (live & ~step->shape.flags_killed) | step->shape.flags_read;
                step->live_flags = live;
                if (!live)
                    draft->counted = step;
            }
            changed |= live != block->live_flags;
            block->live_flags = live;
        }
    }
}

static int64_t stride_of(const struct step *step)
{
    return step->shape.step_sign *
           (step->shape.constant_size ? isa_constant(&step->shape, step->bytes) : 1);
}

/* A 32-bit register could wrap unseen, unless it is what ends the loop. */
static bool measures_trips(const struct draft *draft, const struct step *step)
{
    const struct step *test = draft->last - 1;
    int64_t stride = labs(stride_of(step));
    unsigned reg = step->shape.step_register, writes = 0;
    for (const struct step *other = draft->first; other <= draft->last; other++)
        writes += other->shape.written >> reg & 1;
    return reg != RSP && writes == 1 && stride && stride <= LONGEST_STRIDE &&
           (step->shape.step_is_wide ||
            (!(stride & (stride - 1)) &&
             (test == step ? step->shape.flags_killed : test->shape.compared >> reg & 1)));
}

/* A loop of one block needs no count word inside if a register moves by a constant in each trip. */
static void find_induction(struct draft *draft, struct basic_block *block, uint32_t id)
{
    if (draft->last->shape.flow != FLOW_BRANCH || block->taken != id || live_at(block->next))
        return;
    /* A sampled mask needs to know its trips as they happen. */
    for (const struct step *step = draft->first; host->samples_masks && step < draft->last; step++)
        if (step->shape.mask.lanes)
            return;
    for (struct step *step = draft->first; step < draft->last && !block->step_is_wide; step++) {
        if (step->shape.step_register != NO_REGISTER && measures_trips(draft, step)) {
            draft->counted = step;
            block->stride = (int32_t)stride_of(step);
            block->step_register = step->shape.step_register;
            block->step_is_wide = step->shape.step_is_wide;
        }
    }
}

static void find_loops(struct piece *piece)
{
    uint32_t last_obstacle = 0; /* a call, or the end of another loop */
    EACH_BLOCK (id, piece) {
        struct basic_block *block = &graph.blocks[id];
        if (piece_has(piece, block->taken) && block->taken <= id) {
            struct draft *head = piece_draft(piece, block->taken);
            bool is_branch = piece_draft(piece, id)->last->shape.flow != FLOW_JUMP;
            head->is_loop_head |= is_branch;
            head->is_inner_loop_head |= is_branch && block->taken > last_obstacle;
            last_obstacle = id;
        } else if (piece_draft(piece, id)->landing) {
            last_obstacle = id;
        }
        if (!piece->area->is_traced && !area_is_ours(piece->area))
            find_induction(piece_draft(piece, id), block, id);
    }
}

/* Compilers lay the likelier way out straight on, and a branch backwards closes a loop. */
static uint64_t taken_weight(const struct draft *draft, const struct basic_block *block)
{
    if (!flow_is_conditional(draft->last->shape.flow))
        return draft->last->shape.flow == FLOW_JUMP ? draft->weight : 0;
    return block->distance < 0 && block->taken ? draft->weight / TRIPS * (TRIPS - 1)
                                               : draft->weight / 8 * 3;
}

static void guess_weights(struct piece *piece)
{
    piece_draft(piece, piece->entry)->weight = FIRST_WEIGHT;
    EACH_BLOCK (id, piece) {
        const struct basic_block *block = &graph.blocks[id];
        struct draft *draft = piece_draft(piece, id);
        if (!draft->weight)
            draft->weight = FIRST_WEIGHT;
        draft->weight = CLAMP(draft->weight * (draft->is_loop_head ? TRIPS : 1), 16, HEAVIEST);
        uint64_t taken = taken_weight(draft, block);
        uint32_t next = draft->landing ? draft->landing : block->next;
        if (piece_has(piece, block->taken) && block->taken > id)
            piece_draft(piece, block->taken)->weight += taken;
        if (piece_has(piece, next))
            piece_draft(piece, next)->weight += draft->weight - taken;
    }
}

/* Older blocks are in the tree already, like node 0, which is everywhere else. */
static uint32_t root_of(struct piece *piece, uint32_t block, bool way_out)
{
    uint32_t node = piece_has(piece, block) ? 2 * (block - piece->first_block) + 1 + way_out : 0;
    while (piece->parents[node] != node)
        node = piece->parents[node] = piece->parents[piece->parents[node]];
    return node;
}

/* The edge joins the tree, or closes a cycle and gets a count word. */
static void settle(struct piece *piece, uint32_t id, enum edge edge)
{
    struct basic_block *block = &graph.blocks[id];
    uint32_t own = root_of(piece, id, edge != EDGE_DOOR);
    uint32_t other = root_of(piece,
                             edge == EDGE_DOOR   ? 0
                             : edge == EDGE_BODY ? id
                             : edge == EDGE_NEXT ? block->next
                                                 : block->taken,
                             false);
    block->count_words[edge] = own == other ? graph_add_count_word(piece->routine) : EDGE_DERIVED;
    piece->parents[own] = other;
}

/* Edges wait in one list for each quarter of an octave of cost, which sorts them well enough. */
static void list_edge(struct piece *piece, uint32_t id, enum edge edge, uint64_t cost)
{
    int octave = 63 - __builtin_clzll(cost | 4);
    uint32_t *first = &piece->first_edge[4 * octave + (cost >> (octave - 2) & 3)];
    uint32_t name = 4 * (id - piece->first_block + 1) + edge;
    piece->next_edge[name] = *first;
    *first = name;
}

/* A block's only way out, and a loop's way back, could not be counted for less than its body. */
static void list_edges(struct piece *piece, uint32_t id)
{
    const struct basic_block *block = &graph.blocks[id];
    const struct draft *draft = piece_draft(piece, id);
    enum flow flow = draft->last->shape.flow;
    uint64_t taken = taken_weight(draft, block);
    list_edge(piece, id, EDGE_BODY, draft->weight * cost_of_count_word(draft->counted->live_flags));
    if (block->count_words[EDGE_DOOR])
        list_edge(piece, id, EDGE_DOOR,
                  draft->weight / (draft->is_loop_head ? TRIPS : 1) *
                      cost_of_count_word(block->live_flags));
    if (!flow_is_conditional(flow)) {
        settle(piece, id, flow_falls_through(flow) ? EDGE_NEXT : EDGE_TAKEN);
        return;
    }
    list_edge(piece, id, EDGE_NEXT,
              (draft->weight - taken) * cost_of_count_word(live_at(block->next)));
    if (block->taken == id)
        settle(piece, id, EDGE_TAKEN);
    else
        list_edge(piece, id, EDGE_TAKEN,
                  taken * (cost_of_count_word(live_at(block->taken)) + COST_OF_DETOUR));
}

/* Kruskal's algorithm: the edges that would cost most join the tree first. */
static void place_count_words(struct piece *piece)
{
    for (uint32_t node = 0; node <= 2 * piece->block_count; node++)
        piece->parents[node] = node;
    graph.blocks[piece->entry].count_words[EDGE_DOOR] = EDGE_DERIVED;
    EACH_BLOCK (id, piece)
        if (piece_has(piece, piece_draft(piece, id)->landing))
            graph.blocks[piece_draft(piece, id)->landing].count_words[EDGE_DOOR] = EDGE_DERIVED;
    EACH_BLOCK (id, piece)
        list_edges(piece, id);
    for (uint32_t *name = piece->first_edge + COST_CLASSES; name-- != piece->first_edge;)
        for (; *name; *name = piece->next_edge[*name])
            settle(piece, piece->first_block + *name / 4 - 1, *name % 4);
}

void piece_plan(struct piece *piece)
{
    find_live_flags(piece);
    find_loops(piece);
    guess_weights(piece);
    place_count_words(piece);
}
