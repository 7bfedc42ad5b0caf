#include "count/x86/sequences.h"

#include <stdlib.h>

#include "count/totals.h"

#include "count/host.h"
#include "count/x86/costs.h"
#include "count/x86/gate.h"

static uint32_t slot_of(uint32_t count_word)
{
    return count_word * sizeof(uint64_t);
}

static struct mark saving(struct mark mark, unsigned reg)
{
    mark.saves_register = true;
    mark.saved_register = reg;
    return mark;
}

struct mark emit_save(struct lane *lane, unsigned reg, struct mark mark)
{
    emit_with_slot(lane, OPCODE_STORE, reg, BANK_SAVED);
    emit_mark(lane, saving(mark, reg));
    return saving(mark, reg);
}

static struct mark save_rax(struct lane *lane, struct mark mark)
{
    emit_with_slot(lane, OPCODE_STORE, RAX, BANK_SAVED_RAX);
    mark.saves_rax = true;
    emit_mark(lane, mark);
    return mark;
}

void emit_save_both(struct lane *lane, struct mark mark)
{
    emit_with_slot(lane, OPCODE_STORE, RCX, BANK_SAVED);
    save_rax(lane, saving(mark, RCX));
}

void emit_restore(struct lane *lane, unsigned reg)
{
    emit_with_slot(lane, OPCODE_LOAD, reg, BANK_SAVED);
}

void emit_restore_both(struct lane *lane)
{
    emit_restore(lane, RCX);
    emit_with_slot(lane, OPCODE_LOAD, RAX, BANK_SAVED_RAX);
}

static void add_to_slot(struct lane *lane, uint32_t slot, int32_t amount, bool keeps_flags)
{
    bool is_small = amount == (int8_t)amount;
    if (keeps_flags) {
        emit_with_slot(lane, OPCODE_LOAD, RCX, slot);
        EMIT(lane, 0x48, 0x8d, is_small ? 0x49 : 0x89); /* lea amount(%rcx), %rcx */
    } else {
        emit_with_slot(lane, is_small ? 0x83 : 0x81, 0, slot); /* add $amount */
    }
    emit_bytes(lane, &amount, is_small ? 1 : sizeof amount);
    if (keeps_flags)
        emit_with_slot(lane, OPCODE_STORE, RCX, slot);
}

void emit_count_word(struct lane *lane, uint32_t block, enum edge edge, uint8_t live_flags,
                     struct mark before, struct mark after)
{
    uint32_t count_word = graph.blocks[block].count_words[edge];
    struct amounts amounts = totals_of_edge(block, edge);
    emit_mark(lane, before);
    if (area_is_ours(graph.routines[graph.blocks[block].routine].area) ||
        (!host->counts_blocks && !memcmp(&amounts, &(struct amounts){0}, sizeof amounts)))
        return;
    cost_add(block, edge, cost_of_count_word(live_flags));
    if (live_flags)
        emit_save(lane, RCX, before);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (amounts.of[measure])
            add_to_slot(lane, totals_slot(measure, count_word), amounts.of[measure], live_flags);
    if (host->counts_blocks)
        add_to_slot(lane, slot_of(count_word), 1, live_flags);
    if (live_flags) {
        emit_mark(lane, saving(after, RCX));
        emit_restore(lane, RCX);
    }
}

/* Multiplying by it divides a multiple of the odd number. Each step doubles its correct bits. */
static uint64_t inverse_of(uint64_t odd)
{
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* rcx holds the loop's travel. */
static void add_trips_to_totals(struct lane *lane, struct mark mark)
{
    const struct basic_block *block = &graph.blocks[mark.block];
    struct amounts amounts = totals_of_edge(mark.block, EDGE_BODY);
    unsigned stride = (unsigned)abs(block->stride), shift = (unsigned)__builtin_ctz(stride);
    save_rax(lane, mark);
    EMIT(lane, 0x48, 0xc1, 0xe9, shift); /* shr $shift, %rcx */
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!amounts.of[measure])
            continue;
        emit_constant(lane, RAX, (uint64_t)amounts.of[measure] * inverse_of(stride >> shift));
        EMIT(lane, 0x48, 0x0f, 0xaf, 0xc1); /* imul %rcx, %rax */
        emit_with_slot(lane, OPCODE_ADD_TO, RAX,
                       totals_slot(measure, block->count_words[EDGE_BODY]));
    }
    emit_with_slot(lane, OPCODE_LOAD, RAX, BANK_SAVED_RAX);
}

void emit_loop_start(struct lane *lane, const struct basic_block *block)
{
    emit_with_slot(lane, OPCODE_STORE, block->step_register, BANK_LOOP_START);
}

void emit_loop_end(struct lane *lane, struct mark mark)
{
    const struct basic_block *block = &graph.blocks[mark.block];
    unsigned reg = block->step_register;
    emit_mark(lane, mark);
    mark = emit_save(lane, RCX, mark);
    EMIT(lane, 0x48 | reg >> 3, OPCODE_LOAD, 0xc8 | (reg & 7)); /* mov reg, %rcx */
    emit_with_slot(lane, OPCODE_SUBTRACT, RCX, BANK_LOOP_START);
    if (block->stride < 0)
        EMIT(lane, 0x48, 0xf7, 0xd9); /* neg %rcx */
    /* It made at least one trip, so no difference means once around. */
    if (!block->step_is_wide)
        EMIT(lane, 0xff, 0xc9, 0x48, 0xff, 0xc1); /* dec %ecx; inc %rcx */
    emit_with_slot(lane, OPCODE_ADD_TO, RCX, slot_of(block->count_words[EDGE_BODY]));
    mark.in_loop = false;
    emit_mark(lane, mark);
    if (host->measures)
        add_trips_to_totals(lane, mark);
    emit_restore(lane, RCX);
}

static void count_lanes_in_rcx(struct lane *lane, const struct mask *mask)
{
    uint8_t operands = 0xc8 | (mask->reg & 7);
    if (mask->lane_bytes) /* vmovmskps or vmovmskpd */
        EMIT(lane, 0xc4, mask->reg < 8 ? 0xe1 : 0xc1,
             0x78 | mask->is_wide << 2 | (mask->lane_bytes == 8), 0x50, operands);
    else /* kmovw, kmovd or kmovq */
        EMIT(lane, 0xc4, 0xe1,
             mask->lanes <= 16   ? 0x78
             : mask->lanes <= 32 ? 0x7b
                                 : 0xfb,
             0x93, operands);
    if (mask->lanes < 16) {
        EMIT(lane, 0x81, 0xe1); /* and $bits, %ecx */
        emit_32(lane, (1U << mask->lanes) - 1);
    }
    EMIT(lane, 0xf3, 0x48, 0x0f, 0xb8, 0xc9); /* popcnt %rcx, %rcx */
}

void emit_amount_start(struct lane *lane, uint32_t count_word, const struct step *step,
                       uint8_t opcode, bool flags_are_live, struct mark mark)
{
    const struct mask *mask = &step->shape.mask;
    struct amounts amounts =
        totals_of_unit(step, graph.routines[graph.blocks[mark.block].routine].area);
    emit_mark(lane, mark);
    if (flags_are_live) {
        mark = save_rax(lane, mark);
        EMIT(lane, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto %al */
    }
    if (mask->lanes) {
        emit_save(lane, RCX, mark);
        count_lanes_in_rcx(lane, mask);
    }
    emit_with_slot(lane, opcode, RCX, slot_of(count_word));
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        for (int32_t times = amounts.of[measure]; times > 0; times--)
            emit_with_slot(lane, opcode, RCX, totals_slot(measure, count_word));
}

void emit_amount_end(struct lane *lane, const struct step *step, bool flags_are_live)
{
    if (step->shape.mask.lanes)
        emit_restore(lane, RCX);
    if (flags_are_live) {
        EMIT(lane, 0x04, 0x7f, 0x9e); /* add $127, %al; sahf */
        emit_with_slot(lane, OPCODE_LOAD, RAX, BANK_SAVED_RAX);
    }
}

/* Loads 8, 4, 2 or 1 bytes into rax, from any address. */
static void load_absolute(struct lane *lane, uintptr_t address, size_t size)
{
    if (size < 4)
        EMIT(lane, 0xb8, 0, 0, 0, 0); /* mov $0, %eax */
    if (size == 8 || size == 2)
        EMIT(lane, size == 8 ? 0x48 : 0x66);
    EMIT(lane, size == 1 ? 0xa0 : 0xa1);
    emit_64(lane, address);
}

/* Falls through if rax has that value, and returns the site of the jump that it takes otherwise. */
static uint8_t *unless_rax_is(struct lane *lane, uint64_t value, bool flags_are_live)
{
    emit_constant(lane, RCX, -value);
    if (flags_are_live) /* lea (%rcx,%rax), %rcx; jrcxz over; jmp */
        EMIT(lane, 0x48, 0x8d, 0x0c, 0x01, 0xe3, 5, OPCODE_JUMP);
    else /* add %rax, %rcx; jnz */
        EMIT(lane, 0x48, 0x01, 0xc1, 0x0f, OPCODE_BRANCH + CONDITION_NOT_EQUAL);
    return emit_distance(lane, NULL);
}

void emit_check(struct lane *lane, const struct basic_block *block, const uint8_t *stale,
                struct mark mark)
{
    emit_mark(lane, mark);
    emit_save_both(lane, mark);
    for (size_t offset = 0, size; offset < block->length; offset += size) {
        /* Aligned, for a program that has turned on alignment checks. */
        for (size = 8; size > block->length - offset || (block->address + offset) % size;)
            size /= 2;
        uint64_t expected = 0;
        memcpy(&expected, graph.bytes + block->bytes + offset, size);
        load_absolute(lane, block->address + offset, size);
        patch(unless_rax_is(lane, expected, block->live_flags), stale);
    }
    emit_restore_both(lane);
}

void emit_stale_restore(struct lane *lane, struct mark mark)
{
    mark.saves_rax = true;
    emit_mark(lane, saving(mark, RCX));
    emit_restore_both(lane);
}

static bool reaches(const struct lane *lane, uintptr_t address)
{
    intptr_t distance = (intptr_t)address - (intptr_t)lane->at;
    return distance < INT32_MAX - 64 && distance > INT32_MIN + 64;
}

static uintptr_t referent_of(const struct shape *shape, const uint8_t *bytes, struct mark mark)
{
    return isa_referent(shape, bytes, graph.blocks[mark.block].address + mark.offset);
}

/* The same instruction with neither base nor index, which takes one more byte. */
static void emit_absolute_copy(struct lane *lane, const struct shape *shape, const uint8_t *bytes,
                               uint32_t referent)
{
    emit_bytes(lane, bytes, shape->modrm_at);
    EMIT(lane, (bytes[shape->modrm_at] & 0x38) | 4, 0x25);
    emit_32(lane, referent);
    emit_bytes(lane, bytes + shape->relative_at + 4, shape->length - shape->relative_at - 4U);
}

bool emit_relative_copy(struct lane *lane, const struct shape *shape, const uint8_t *bytes,
                        struct mark mark)
{
    uintptr_t referent = referent_of(shape, bytes, mark);
    unsigned spare = shape->spare_register;
    bool is_near = reaches(lane, referent);
    if (!is_near && referent <= INT32_MAX && shape->can_be_absolute) {
        emit_absolute_copy(lane, shape, bytes, (uint32_t)referent);
        return false;
    }
    if (!is_near) {
        emit_mark(lane, mark);
        mark = emit_save(lane, spare, mark);
        emit_constant(lane, spare, referent);
    }
    uint8_t *copy = lane->at;
    emit_bytes(lane, bytes, shape->length);
    int32_t distance = is_near ? (int32_t)(referent - (uintptr_t)lane->at) : 0;
    memcpy(copy + shape->relative_at, &distance, sizeof distance);
    if (!is_near) {
        copy[shape->modrm_at] = 0x80 | (copy[shape->modrm_at] & 0x38) | (spare & 7);
        mark.offset += shape->length;
        emit_mark(lane, mark);
        emit_restore(lane, spare);
    }
    return is_near;
}

struct mark emit_target_operand(struct lane *lane, const struct shape *shape, const uint8_t *bytes,
                                struct mark mark)
{
    mark = save_rax(lane, mark);
    if (shape->uses_fs)
        EMIT(lane, 0x64);
    if (shape->has_short_address)
        EMIT(lane, 0x67);
    if (shape->flow == FLOW_RETURN) {
        EMIT(lane, 0x48, OPCODE_LOAD, 0x04, 0x24); /* mov (%rsp), %rax */
    } else if (!shape->relative_at) {
        EMIT(lane, 0x48 | (shape->rex & 3), OPCODE_LOAD, bytes[shape->modrm_at] & 0xc7);
        emit_bytes(lane, bytes + shape->modrm_at + 1, shape->length - shape->modrm_at - 1);
    } else if (reaches(lane, referent_of(shape, bytes, mark))) {
        EMIT(lane, 0x48, OPCODE_LOAD, 0x05);
        emit_distance(lane, (const void *)referent_of(shape, bytes, mark));
    } else {
        load_absolute(lane, referent_of(shape, bytes, mark), 8);
    }
    return mark;
}

struct mark emit_target_constant(struct lane *lane, uintptr_t target, struct mark mark)
{
    mark = save_rax(lane, mark);
    emit_constant(lane, RAX, target);
    return mark;
}

struct mark emit_slot(struct lane *lane, enum table table, struct mark mark)
{
    mark = emit_save(lane, RCX, mark);
    emit_with_slot(lane, OPCODE_LOAD, RCX, BANK_TABLES + table * sizeof(uint64_t));
    if (table == TABLE_RETURN)
        EMIT(lane, 0x66, OPCODE_LOAD, 0x0c, 0x24); /* mov (%rsp), %cx */
    else
        EMIT(lane, 0x66, OPCODE_LOAD, 0xc8); /* mov %ax, %cx */
    return mark;
}

void emit_jump_to_slot(struct lane *lane)
{
    emit_padding_for_jump(lane, 7);
    EMIT(lane, 0xff, 0x24, 0xcd, 0, 0, 0, 0); /* jmp *(,%rcx,8) */
}

void emit_call_to_slot(struct lane *lane)
{
    emit_padding_for_jump(lane, 7);
    EMIT(lane, 0xff, 0x14, 0xcd, 0, 0, 0, 0); /* call *(,%rcx,8) */
}

void emit_return(struct lane *lane, struct mark mark)
{
    mark = emit_slot(lane, TABLE_RETURN, mark);
    EMIT(lane, 0xff, 0x34, 0xcd, 0, 0, 0, 0); /* push (,%rcx,8) */
    mark.pushed = true;
    emit_mark(lane, mark);
    emit_padding_for_jump(lane, 1);
    EMIT(lane, 0xc3);
}

void emit_drop_word(struct lane *lane)
{
    EMIT(lane, 0x48, 0x8d, 0x64, 0x24, 8); /* lea 8(%rsp), %rsp */
}

void emit_exit(struct lane *lane, uint32_t exit)
{
    EMIT(lane, 0x65, 0xc7, 0x04, 0x25, BANK_EXIT, 0, 0, 0); /* movl $exit, slot */
    emit_32(lane, exit);
    EMIT(lane, 0x65, 0xff, 0x24, 0x25, BANK_GATE, 0, 0, 0); /* jmp *slot */
}

struct mark chain_mark(enum table table)
{
    return saving((struct mark){.place = table == TABLE_RETURN ? PLACE_ON_STACK : PLACE_IN_RAX,
                                .saves_rax = table != TABLE_RETURN,
                                .pushed = table == TABLE_CALL},
                  RCX);
}

void emit_table_entry(struct lane *lane, enum table table, const uintptr_t *literal)
{
    emit_mark(lane, chain_mark(table));
    if (table == TABLE_JUMP) {
        unless_rax_is(lane, *literal, true);
        emit_restore_both(lane);
        return;
    }
    if (table == TABLE_CALL)
        EMIT(lane, 0x48, OPCODE_COMPARE, 0x05); /* cmp literal, %rax */
    else
        EMIT(lane, 0x48, OPCODE_LOAD, 0x0d); /* mov literal, %rcx */
    emit_distance(lane, literal);
    if (table == TABLE_RETURN)
        EMIT(lane, 0x48, OPCODE_COMPARE, 0x0c, 0x24); /* cmp (%rsp), %rcx */
    EMIT(lane, 0x0f, OPCODE_BRANCH + CONDITION_NOT_EQUAL, 0, 0, 0, 0);
    if (table == TABLE_CALL) {
        emit_restore_both(lane);
    } else {
        emit_restore(lane, RCX);
        emit_drop_word(lane);
    }
}

uint8_t *entry_mismatch_site(enum table table, uint8_t *entry)
{
    static const uint8_t offsets[TABLE_COUNT] = {17, 9, 13};
    return entry + offsets[table];
}

uint8_t *emit_chain_link(struct lane *lane, enum table table, const void *next)
{
    uint8_t *stub = lane->at;
    emit_mark(lane, chain_mark(table));
    EMIT(lane, 0xff, 0x25);
    emit_distance(lane, next);
    return stub;
}
