#include "count/trace/dependences.h"

#include <string.h>

#include "count/records.h"
#include "count/store.h"
#include "count/trace/levels.h"
#include "count/trace/shadow.h"
#include "count/trace/strides.h"
#include "count/trace/sweeps.h"

#define MOST_STEP_RECORDS (1U << 18)
#define RED_ZONE 128
#define LARGEST_STACK ((uintptr_t)1 << 32)
#define KEPT_BY_CALLEES (REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | 0xf000)
#define MATHS_RESULTS (REGISTER_BIT(RAX) | REGISTER_BIT(FIRST_VECTOR_REGISTER))
#define MATHS_ARGUMENTS \
    (REGISTER_BIT(RDI) | REGISTER_BIT(RSI) | 3 * REGISTER_BIT(FIRST_VECTOR_REGISTER))

static struct {
    struct thread_bounds thread;
    uintptr_t stack_pointer;
    struct origin registers[VIA_MEMORY];
    const struct traced_loop *awaited; /* while skimming */
    uint32_t allocator_frame;          /* while it is open, nothing is followed */
    bool is_full, is_in_maths;
} state;

#define EACH_BIT(bit, mask)                                                               \
    for (uint64_t left_ = (mask), bit = 0; left_ && (bit = __builtin_ctzll(left_), true); \
         left_ &= left_ - 1)

bool dependences_start(void)
{
    return shadow_start() && edges_start() && sweeps_start();
}

void dependences_begin(struct thread_bounds thread)
{
    state = (__typeof__(state)){thread, .is_full = false};
    levels_begin();
    shadow_clear();
}

void dependences_end(void)
{
    levels_end();
}

static void forget_registers(uint64_t kept)
{
    EACH_BIT (reg, ~kept % REGISTER_BIT(VIA_MEMORY))
        state.registers[reg] = (struct origin){0};
}

void dependences_skip(uint32_t traits)
{
    levels_note(traits);
    forget_registers(KEPT_BY_CALLEES);
}

void dependences_await(const struct traced_loop *loop)
{
    if (!levels.is_skimming)
        levels_skim();
    state.awaited = loop;
}

/* Of a loop that is not yet known, any new trip will do. */
static void resume_if_awaited(const struct traced_loop *loop, bool is_head)
{
    const struct traced_loop *awaited = state.awaited;
    if (!awaited || !nest_holds(awaited, loop))
        return;
    if (levels_find(awaited) && !(is_head && loop == awaited && !loop_is_known(awaited)))
        return;
    forget_registers(0);
    shadow_clear();
    levels_resume();
    levels.now++;
}

/* The frames of what a loop calls last no longer than a trip. */
static bool dies_with_trip(const struct level *level, const struct use *use)
{
    return use->is_on_stack && level->frame < levels.frame_count &&
           use->address <= levels.frames[level->frame];
}

static void add_carried(struct level *level, enum edge_kind kind, struct origin source,
                        const struct use *use)
{
    if (!dies_with_trip(level, use))
        edges_add(level, kind, source, use);
}

static void add_flow(struct origin source, const struct use *use)
{
    struct level *level = levels_common(source.time);
    if (level && (source.time >= level->trip_start || !dies_with_trip(level, use)))
        edges_add(level, EDGE_FLOW, source, use);
}

/* In a trip whose start we missed, we may have missed the write too. */
static uint32_t levels_that_cover(uint32_t write_time)
{
    uint32_t count = levels.depth;
    while (count && write_time < levels.of[count - 1].trip_start &&
           levels.of[count - 1].trip_is_whole)
        count--;
    return count;
}

static void read_cell(struct cell *cell, const struct use *use)
{
    add_flow(cell->write, use);
    uint32_t covered = levels_that_cover(cell->write.time);
    cell->covered_levels = cell->read.time ? MIN(cell->covered_levels, covered) : covered;
    const struct level *level = levels_common(cell->read.time);
    uint32_t bit = level ? 1U << (level - levels.of) : 0;
    cell->read_in_levels &= bit | (bit - !!bit);
    if (level && cell->read.time < level->trip_start) {
        cell->read_in_levels |= bit;
        cell->earlier_read = cell->read;
    }
    cell->read = (struct origin){levels.now, use->step};
}

static bool is_carried_by(const struct level *level, uint32_t time)
{
    return time >= level->visit_start && time < level->trip_start;
}

static void overwrite_reads(const struct cell *cell, const struct use *use)
{
    const struct level *last = levels_common(cell->read.time);
    for (struct level *level = levels.of; last && level <= last; level++) {
        uint32_t number = (uint32_t)(level - levels.of);
        struct origin source = is_carried_by(level, cell->read.time)           ? cell->read
                               : is_carried_by(level, cell->earlier_read.time) ? cell->earlier_read
                                                                               : (struct origin){0};
        if ((source.time || cell->read_in_levels >> number & 1) && cell->covered_levels <= number)
            add_carried(level, EDGE_ANTI, source, use);
    }
}

static void write_cell(struct cell *cell, const struct use *use)
{
    struct level *level = levels_common(cell->write.time);
    if (level && cell->write.time < level->trip_start)
        add_carried(level, EDGE_REUSE, cell->write, use);
    overwrite_reads(cell, use);
    *cell = (struct cell){.write = {levels.now, use->step}};
}

static void add_to_footprints(struct shadow_line *line, bool writes)
{
    for (uint32_t depth = levels.depth; depth-- && line->touched < levels.of[depth].visit_start;)
        levels.of[depth].footprint.touched++;
    line->touched = levels.now;
    if (!writes)
        return;
    for (uint32_t depth = levels.depth; depth-- && line->written < levels.of[depth].visit_start;)
        levels.of[depth].footprint.written++;
    line->written = levels.now;
}

static void use_bytes(const struct memory_operand *operand, uint64_t size, const struct use *use)
{
    for (uintptr_t at = use->address, part; size && !state.is_full; at += part, size -= part) {
        part = MIN(size, CACHE_LINE - at % CACHE_LINE);
        struct cell_range cells = shadow_find(at, part);
        if ((state.is_full = !cells.line))
            return;
        add_to_footprints(cells.line, operand->writes);
        /* The cells of a vector mostly have one history. */
        struct cell before = {.write.time = UINT32_MAX};
        for (struct cell *cell = cells.first; cell < cells.end; cell++) {
            if (cell > cells.first && !memcmp(cell, &before, sizeof before)) {
                *cell = cell[-1];
                continue;
            }
            before = *cell;
            if (operand->reads)
                read_cell(cell, use);
            if (operand->writes)
                write_cell(cell, use);
        }
    }
}

static bool is_on_stack(const struct memory_operand *operand, uintptr_t address)
{
    uintptr_t low = state.stack_pointer - RED_ZONE, size = state.thread.stack_top - low;
    return operand->base == RSP || (size < LARGEST_STACK && address - low < size);
}

static void add_to_sweep(struct script_access *access, const struct use *use, uint64_t size)
{
    const struct memory_operand *operand = &access->operand;
    bool is_slot = operand->base == RSP && operand->index == NO_REGISTER;
    if (!is_slot && !dies_with_trip(levels_innermost(), use))
        sweeps_add(&access->sweep, use->step,
                   (struct reach){use->address, use->address, use->address + size,
                                  .size = (uint32_t)size, .writes = operand->writes});
}

static void follow_access(struct script_access *access, const struct script_step *step,
                          const uint64_t *words)
{
    const struct memory_operand *operand = &access->operand;
    for (unsigned lane = 0; lane < operand->lanes; lane++) {
        uintptr_t address = script_address(access, words, lane, state.thread.fs_base);
        struct use use = {step->record, VIA_MEMORY, is_on_stack(operand, address), address};
        if (!lane && step->loop && !operand->is_implied)
            strides_add(access, levels_innermost(), &use);
        uint64_t size = operand->size * script_repetitions(access, words);
        if (!state.is_in_maths || operand->writes)
            add_to_sweep(access, &use, size);
        use_bytes(operand, size, &use);
    }
}

/* Saving a register and restoring it makes no new value. */
static void follow_push_or_pop(const struct script_step *step, uintptr_t address)
{
    uint64_t bit = step->reads | step->writes;
    struct cell_range cells = shadow_find(address & ~(uintptr_t)7, sizeof(uint64_t));
    if ((state.is_full |= !cells.line) || !bit)
        return;
    struct origin *reg = &state.registers[__builtin_ctzll(bit)];
    if (step->effect == EFFECT_POP)
        *reg = cells.first->write;
    for (struct cell *cell = cells.first; step->effect == EFFECT_PUSH && cell < cells.end; cell++)
        *cell = (struct cell){.write = *reg};
}

static void follow_values(struct script_step *step, struct script_access *accesses,
                          const uint64_t *words)
{
    struct level *level = levels_innermost();
    bool is_new = step->last_loop != level->loop;
    step->last_loop = level->loop;
    if (is_new && step->is_exit)
        edges_note(level, EDGE_EXIT, 0, step->record, false);
    EACH_BIT (reg, is_new ? step->reads : step->early_reads)
        add_flow(state.registers[reg], &(struct use){step->record, .via = (uint8_t)reg});
    /* A string instruction names its destination first. */
    for (unsigned i = step->access_count; i--;)
        if (!accesses[i].operand.is_implied || step->effect < EFFECT_CALL)
            follow_access(&accesses[i], step, words);
    EACH_BIT (reg, step->writes)
        state.registers[reg] = (struct origin){levels.now, step->record};
}

static uint32_t record_step(const struct basic_block *block, const struct script_step *step)
{
    static struct index known;
    static struct block *open;
    const struct routine *routine = &graph.routines[block->routine];
    uintptr_t address = block->address + step->offset;
    uint32_t *offset =
        known.count < MOST_STEP_RECORDS ? index_at(&known, area_key(routine->area, address)) : NULL;
    struct segment_step *record =
        offset && !*offset ? records_add(&open, BLOCK_STEPS, sizeof *record) : NULL;
    if (record) {
        *record = (struct segment_step){records_code(routine, address), .length = step->length};
        memcpy(record->bytes, graph.bytes + block->bytes + step->offset, step->length);
        *offset = records_offset(record);
    }
    return offset ? *offset : 0;
}

static void follow_step(const struct basic_block *block, struct script_step *step,
                        struct script_access *accesses, const uint64_t *words)
{
    if (!step->record && !(step->record = record_step(block, step)))
        levels_note(TRAIT(UNFOLLOWED));
    else if (step->effect == EFFECT_PUSH || step->effect == EFFECT_POP)
        follow_push_or_pop(step, words[accesses->word]);
    else
        follow_values(step, accesses, words);
}

/* Returns whether the block is one to follow. */
static bool begin_block(const struct script *script, const uint64_t *words)
{
    state.stack_pointer = words[script->words - 2];
    levels.lowest_stack = MIN(levels.lowest_stack, state.stack_pointer - RED_ZONE);
    levels_unwind(state.stack_pointer);
    /* The maths library reads registers whose values it does not use. */
    if (script->is_maths != state.is_in_maths && !levels.is_skimming)
        forget_registers(KEPT_BY_CALLEES | (script->is_maths ? MATHS_ARGUMENTS : MATHS_RESULTS));
    state.is_in_maths = script->is_maths;
    if (state.allocator_frame > levels.frame_count)
        state.allocator_frame = 0;
    if (state.allocator_frame)
        return false;
    if (script->is_allocator)
        state.allocator_frame = levels.frame_count;
    if (script->is_muted || state.allocator_frame)
        dependences_skip(script->traits | (state.allocator_frame ? TRAIT(ALLOCATION) : 0));
    return !script->is_muted && !state.allocator_frame;
}

static void move_to(struct traced_loop *loop, bool is_head)
{
    if (levels.is_skimming)
        resume_if_awaited(loop, is_head);
    levels_move(loop, is_head);
}

bool dependences_follow(uint32_t id, const uint64_t *words)
{
    const struct script *script = &scripts[id];
    const struct basic_block *block = &graph.blocks[id];
    if (!begin_block(script, words))
        return true;
    struct script_access *accesses = script->accesses;
    struct script_step *step = script->steps;
    for (; step < script->steps + script->step_count; accesses += step++->access_count) {
        levels.now += !levels.is_skimming;
        if (step->may_change_loop)
            move_to(step->loop, step->loop && step->loop->head == block->address + step->offset);
        if (levels.is_too_deep)
            return false;
        if (levels.depth && !levels.is_skimming)
            follow_step(block, step, accesses, words);
    }
    bool is_called = levels.depth && levels_innermost()->frame < levels.frame_count;
    levels_note(is_called ? script->traits : script->traits & ~TRAIT(OWN_CALL));
    if (step[-1].effect == EFFECT_CALL)
        levels_call(words[accesses[-1].word], block->address + block->length);
    else if (step[-1].effect == EFFECT_RETURN && !levels.frame_count)
        levels.knows_place = false;
    return !state.is_full && !levels.is_too_deep;
}
