#include "count/x86/recording.h"

#include "count/guest.h"
#include "count/x86/gate.h"
#include "count/x86/sequences.h"

/* Ends an instruction whose memory operand is a word of the record, to which rcx leads. */
static void emit_word(struct lane *lane, unsigned reg, unsigned word)
{
    EMIT(lane, 0x80 | (reg & 7) << 3 | RCX);
    emit_32(lane, (uint32_t)(BANK_TRACE + word * sizeof(uint64_t)));
}

static void store_word(struct lane *lane, unsigned reg, unsigned word)
{
    EMIT(lane, 0x65, 0x48, OPCODE_STORE);
    emit_word(lane, reg, word);
}

static void load_room_left(struct lane *lane, unsigned words)
{
    emit_with_slot(lane, OPCODE_LOAD, RCX, BANK_ROOM);
    EMIT(lane, 0x48, 0x8d, 0x89); /* lea -size(%rcx), %rcx */
    emit_32(lane, -words * (uint32_t)sizeof(uint64_t));
}

void emit_record_start(struct arena *arena, uint32_t block, struct mark mark)
{
    struct lane *lane = &arena->hot;
    unsigned words = scripts[block].words;
    emit_mark(lane, mark);
    struct mark saved = emit_save(lane, RCX, mark);
    load_room_left(lane, words);
    /* bswap %rcx; movzbl %cl, %ecx; jrcxz over; jmp: a test of the sign that needs no flags. */
    EMIT(lane, 0x48, 0x0f, 0xc9, 0x0f, 0xb6, 0xc9, 0xe3, 5, OPCODE_JUMP);
    emit_distance(lane, arena->cold.at);
    load_room_left(lane, words);
    store_word(lane, RSP, words - 2);
    EMIT(lane, 0x65, 0x48, 0xc7); /* movq $block */
    emit_word(lane, 0, words - 1);
    emit_32(lane, block);
    emit_with_slot(lane, OPCODE_STORE, RCX, BANK_ROOM);
    emit_restore(lane, RCX);

    emit_mark(&arena->cold, saved);
    emit_restore(&arena->cold, RCX);
    emit_mark(&arena->cold, mark);
    emit_exit(&arena->cold, graph_add_exit((struct exit){NULL, graph.blocks[block].address, block,
                                                         EXIT_TRACE, 0}));
}

/* lea into rax, without the indexes of a gather. */
static void load_address(struct lane *lane, const struct memory_operand *operand)
{
    bool has_base = operand->base != NO_REGISTER;
    unsigned base = has_base ? operand->base : RBP;
    unsigned index = operand->index == NO_REGISTER || operand->index_bytes ? RSP : operand->index;
    if (operand->displacement != (int32_t)operand->displacement) {
        emit_constant(lane, RAX, (uint64_t)operand->displacement);
        return;
    }
    if (operand->is_short)
        EMIT(lane, 0x67);
    EMIT(lane, 0x48 | index >> 3 << 1 | base >> 3, 0x8d, has_base ? 0x84 : 0x04,
         __builtin_ctz(operand->scale) << 6 | (index & 7) << 3 | (base & 7));
    emit_32(lane, (uint32_t)operand->displacement);
}

/* vmovdqu, or vmovdqu32 where that cannot name the register. */
static void store_indexes(struct lane *lane, const struct memory_operand *operand, unsigned word)
{
    unsigned reg = operand->index, width = operand->lanes * operand->index_bytes / 32;
    unsigned high = (~reg & 8) << 4 | 0x61;
    if (reg < 16 && width < 2)
        EMIT(lane, 0x65, 0xc4, high, 0x7a | width << 2, 0x7f);
    else
        EMIT(lane, 0x65, 0x62, high | (~reg & 16), 0x7e, width << 5 | 8, 0x7f);
    emit_word(lane, reg, word);
}

static void emit_access(struct lane *lane, const struct script_access *access, struct mark mark)
{
    emit_mark(lane, mark);
    emit_save_both(lane, mark);
    load_address(lane, &access->operand);
    emit_with_slot(lane, OPCODE_LOAD, RCX, BANK_ROOM);
    store_word(lane, RAX, access->word);
    if (access->operand.index_bytes)
        store_indexes(lane, &access->operand, access->word + 1);
    if (access->operand.is_repeated) {
        emit_with_slot(lane, OPCODE_LOAD, RAX, BANK_SAVED);
        store_word(lane, RAX, access->word + 1);
    }
    emit_restore_both(lane);
}

bool emit_addresses(struct lane *lane, struct mark mark)
{
    const struct script *script = &scripts[mark.block];
    const uint8_t *before = lane->at;
    for (unsigned i = 0; i < script->access_count; i++)
        if (script->accesses[i].offset == mark.offset && !script->accesses[i].operand.is_relative)
            emit_access(lane, &script->accesses[i], mark);
    return lane->at != before;
}
