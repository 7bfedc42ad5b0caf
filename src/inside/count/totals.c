#include "count/totals.h"

#include "count/host.h"
#include "count/store.h"
#include "isa/instruction.h"
#include "isa/operations.h"

enum figure { LEVEL_IN, LEVEL_OUT, OWN_WORK, FIGURE_COUNT };

/* The wanted measures, and each block's figures for those. Block 0's stay zero. */
static uint8_t measures[MEASURE_COUNT];
static unsigned measure_count;
static int32_t *figures;

/* For the nodes of the piece, two to a block. */
static bool has_level[2 * MOST_STEPS];

bool totals_start(void)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (host->measures >> measure & 1)
            measures[measure_count++] = measure;
    /* Matching a mnemonic may call malloc, which the dispatcher must not. */
    for (int mnemonic = 0; measure_count && mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++)
        isa_operations(mnemonic);
    return !measure_count ||
           (figures = store_reserve(sizeof *figures * MOST_BLOCKS * FIGURE_COUNT * measure_count));
}

static int32_t *figure_of(uint32_t block, enum figure figure)
{
    return figures + ((size_t)block * FIGURE_COUNT + figure) * measure_count;
}

static void weigh(struct piece *piece, uint32_t block)
{
    struct work work = {0};
    const struct draft *draft = piece_draft(piece, block);
    for (const struct step *step = draft->first; step <= draft->last; step++)
        work_add(&work, &work_of(step->bytes, step->shape.length)->fixed, 1);
    for (unsigned i = 0; i < measure_count; i++)
        figure_of(block, OWN_WORK)[i] = (int32_t)measure_in_parts(&work, measures[i]);
}

struct end {
    uint32_t block;
    enum figure level;
};

struct ends {
    struct end from, to;
    const int32_t *work;
};

static struct ends ends_of(uint32_t id, enum edge edge)
{
    const struct basic_block *block = &graph.blocks[id];
    struct end in = {id, LEVEL_IN}, out = {id, LEVEL_OUT}, elsewhere = {0, LEVEL_IN};
    const struct end ends[EDGE_COUNT][2] = {
        [EDGE_DOOR] = {elsewhere, in},
        [EDGE_BODY] = {in, out},
        [EDGE_NEXT] = {out, {block->next, LEVEL_IN}},
        [EDGE_TAKEN] = {out, {block->taken, LEVEL_IN}},
        [EDGE_LEAK_IN] = {in, elsewhere},
        [EDGE_LEAK_OUT] = {out, elsewhere},
    };
    return (struct ends){ends[edge][0], ends[edge][1],
                         figure_of(edge == EDGE_BODY ? id : 0, OWN_WORK)};
}

/* NULL for a node outside the piece, which has had its level for long. */
static bool *mark_of(const struct piece *piece, struct end end)
{
    return piece_has(piece, end.block)
               ? &has_level[2 * (end.block - piece->first_block) + end.level]
               : NULL;
}

/* Returns whether one end of an edge of the tree could be given its level from the other's. */
static bool pass_level(const struct piece *piece, uint32_t id, enum edge edge)
{
    struct ends ends = ends_of(id, edge);
    bool *from_known = mark_of(piece, ends.from), *to_known = mark_of(piece, ends.to);
    bool lacks_from = from_known && !*from_known, lacks_to = to_known && !*to_known;
    if (lacks_from == lacks_to)
        return false;
    int32_t *from = figure_of(ends.from.block, ends.from.level),
            *to = figure_of(ends.to.block, ends.to.level);
    for (unsigned i = 0; i < measure_count; i++) {
        if (lacks_to)
            to[i] = from[i] + ends.work[i];
        else
            from[i] = to[i] - ends.work[i];
    }
    return *(lacks_to ? to_known : from_known) = true;
}

void totals_plan(struct piece *piece)
{
    if (!measure_count || !area_is_program(piece->area))
        return;
    EACH_BLOCK (id, piece)
        weigh(piece, id);
    memset(has_level, 0, 2 * piece->block_count);
    for (bool backwards = false, changed = true; changed; backwards = !backwards) {
        changed = false;
        for (uint32_t i = 0, count = EDGE_LEAK_IN * piece->block_count; i < count; i++) {
            uint32_t name = backwards ? count - 1 - i : i;
            uint32_t id = piece->first_block + name / EDGE_LEAK_IN;
            if (graph.blocks[id].count_words[name % EDGE_LEAK_IN] == EDGE_DERIVED)
                changed |= pass_level(piece, id, name % EDGE_LEAK_IN);
        }
    }
}

struct amounts totals_of_edge(uint32_t block, enum edge edge)
{
    struct amounts amounts = {0};
    if (!measure_count)
        return amounts;
    struct ends ends = ends_of(block, edge);
    for (unsigned i = 0; i < measure_count; i++)
        amounts.of[measures[i]] = figure_of(ends.from.block, ends.from.level)[i] + ends.work[i] -
                                  figure_of(ends.to.block, ends.to.level)[i];
    return amounts;
}

struct amounts totals_of_unit(const struct step *step, const struct area *area)
{
    struct amounts amounts = {0};
    for (unsigned i = 0; area_is_program(area) && i < measure_count; i++)
        amounts.of[measures[i]] = (int32_t)measure_in_parts(
            &work_of(step->bytes, step->shape.length)->per_unit, measures[i]);
    return amounts;
}

void totals_add(struct bank *bank, uint32_t block, enum edge edge, int64_t times)
{
    struct amounts amounts = totals_of_edge(block, edge);
    for (unsigned i = 0; i < measure_count; i++)
        bank->totals.of[measures[i]][0] += (uint64_t)(amounts.of[measures[i]] * times);
}
