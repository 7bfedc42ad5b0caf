#include "isa/shape.h"

#include "base/macros.h"
#include "isa/decode.h"

static uint8_t packed_flags(ZydisAccessedFlagsMask flags)
{
    static const ZydisAccessedFlagsMask bits[] = {ZYDIS_CPUFLAG_CF, ZYDIS_CPUFLAG_PF,
                                                  ZYDIS_CPUFLAG_AF, ZYDIS_CPUFLAG_ZF,
                                                  ZYDIS_CPUFLAG_SF, ZYDIS_CPUFLAG_OF};
    uint8_t packed = 0;
    for (size_t i = 0; i < LENGTH(bits); i++)
        packed |= !!(flags & bits[i]) << i;
    return packed;
}

static void describe_flags(const ZydisDecodedInstruction *instruction, struct shape *shape)
{
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    ZydisInstructionCategory category = instruction->meta.category;
    /* A shift by 0, and a comparison repeated 0 times, change nothing. The kernel restores them. */
    bool may_keep = category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE ||
                    category == ZYDIS_CATEGORY_INTERRUPT || category == ZYDIS_CATEGORY_SYSCALL ||
                    shape->repeat;
    shape->flags_read = packed_flags(flags->tested);
    if (!may_keep)
        shape->flags_killed =
            packed_flags(flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
}

static enum flow flow_of_branch(const ZydisDecodedInstruction *instruction)
{
    bool is_direct = instruction->raw.imm[0].is_relative;
    ZydisInstructionCategory category = instruction->meta.category;
    if (instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        instruction->raw.imm[0].size == (is_direct ? 16 : 64))
        return FLOW_FOREIGN;
    if (category == ZYDIS_CATEGORY_RET)
        return instruction->mnemonic == ZYDIS_MNEMONIC_RET ? FLOW_RETURN : FLOW_FOREIGN;
    if (category == ZYDIS_CATEGORY_CALL)
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    if (category == ZYDIS_CATEGORY_UNCOND_BR)
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    return instruction->opcode >= 0xe0 ? FLOW_COUNT_BRANCH : FLOW_BRANCH;
}

static enum flow flow_of(const ZydisDecodedInstruction *instruction)
{
    static const struct {
        ZydisMnemonic mnemonic;
        enum flow flow;
    } special[] = {
        {ZYDIS_MNEMONIC_SYSCALL, FLOW_SYSTEM_CALL},
        {ZYDIS_MNEMONIC_SYSENTER, FLOW_FOREIGN},
        {ZYDIS_MNEMONIC_PAUSE, FLOW_PAUSE},
        {ZYDIS_MNEMONIC_XBEGIN, FLOW_TRANSACTION},
        {ZYDIS_MNEMONIC_XEND, FLOW_NEXT},
        {ZYDIS_MNEMONIC_XABORT, FLOW_NEXT},
        {ZYDIS_MNEMONIC_UD0, FLOW_TRAP},
        {ZYDIS_MNEMONIC_UD1, FLOW_TRAP},
        {ZYDIS_MNEMONIC_UD2, FLOW_TRAP},
        {ZYDIS_MNEMONIC_HLT, FLOW_TRAP},
        {ZYDIS_MNEMONIC_INT3, FLOW_TRAP},
        {ZYDIS_MNEMONIC_RDGSBASE, FLOW_USES_GS},
        {ZYDIS_MNEMONIC_WRGSBASE, FLOW_USES_GS},
        {ZYDIS_MNEMONIC_LGS, FLOW_USES_GS},
    };
    for (size_t i = 0; i < LENGTH(special); i++)
        if (instruction->mnemonic == special[i].mnemonic)
            return special[i].flow;
    if (instruction->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS)
        return FLOW_USES_GS;
    ZydisInstructionCategory category = instruction->meta.category;
    return category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR ||
                   category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET
               ? flow_of_branch(instruction)
               : FLOW_NEXT;
}

static uint16_t bit_of(ZydisRegister reg)
{
    return (uint16_t)(1U << isa_general_register(reg));
}

/* With rip, the bit that extends the base register is ignored; a stand-in must agree with it. */
static uint8_t find_spare_register(const ZydisDecodedInstruction *instruction, uint16_t used)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    ZydisInstructionEncoding encoding = instruction->encoding;
    bool is_extended = encoding == ZYDIS_INSTRUCTION_ENCODING_VEX    ? !raw->vex.B
                       : encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? !raw->evex.B
                       : encoding == ZYDIS_INSTRUCTION_ENCODING_XOP  ? !raw->xop.B
                                                                     : raw->rex.B;
    uint8_t spare = RDI + 8 * is_extended;
    while (used >> spare & 1 || spare % 8 == RSP)
        spare--;
    return spare;
}

/* With rip that bit is ignored too, but it would turn "no index" into r12. */
static bool extends_index(const ZydisDecodedInstruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    ZydisInstructionEncoding encoding = instruction->encoding;
    return encoding == ZYDIS_INSTRUCTION_ENCODING_VEX    ? !raw->vex.X
           : encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? !raw->evex.X
           : encoding == ZYDIS_INSTRUCTION_ENCODING_XOP  ? !raw->xop.X
                                                         : raw->rex.X;
}

static void describe_registers(const struct decoded *decoded, struct shape *shape)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    uint16_t used = 0;
    for (int i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            used |= bit_of(operand->reg.value);
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                shape->written |= bit_of(operand->reg.value);
            if (operand->reg.value == ZYDIS_REGISTER_GS)
                shape->flow = FLOW_USES_GS;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            if (operand->mem.base == ZYDIS_REGISTER_RIP)
                shape->relative_at = instruction->raw.disp.offset;
            if (operand->mem.base == ZYDIS_REGISTER_EIP)
                shape->flow = FLOW_FOREIGN;
            /* Zydis does not say of every string instruction that it moves its pointers. */
            if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
                shape->written |= bit_of(operand->mem.base);
        }
    }
    if (shape->relative_at) {
        shape->spare_register = find_spare_register(instruction, used);
        shape->can_be_absolute =
            instruction->length < LONGEST_INSTRUCTION && !extends_index(instruction);
    }
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CMP || instruction->mnemonic == ZYDIS_MNEMONIC_TEST)
        shape->compared = used;
}

static void describe_step(const struct decoded *decoded, struct shape *shape)
{
    const ZydisDecodedOperand *first = decoded->operands, *second = first + 1;
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    bool by_one = mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC;
    bool by_immediate = (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
                        second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    bool by_offset = mnemonic == ZYDIS_MNEMONIC_LEA && !second->mem.index &&
                     second->mem.disp.has_displacement && !shape->has_short_address &&
                     bit_of(second->mem.base) == bit_of(first->reg.value);
    shape->step_register = NO_REGISTER;
    if ((!by_one && !by_immediate && !by_offset) || first->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        first->size < 32)
        return;
    shape->step_register = isa_general_register(first->reg.value);
    shape->step_sign = mnemonic == ZYDIS_MNEMONIC_DEC || mnemonic == ZYDIS_MNEMONIC_SUB ? -1 : 1;
    shape->step_is_wide = first->size == 64;
}

static struct shape decode_shape(const uint8_t *bytes, size_t size)
{
    struct decoded decoded;
    if (!isa_decode(bytes, size, &decoded))
        return (struct shape){.flow = FLOW_FOREIGN, .step_register = NO_REGISTER};
    const ZydisDecodedInstruction *instruction = &decoded.instruction;
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    bool has_immediate = raw->imm[0].size;
    struct shape shape = {
        .length = instruction->length,
        .flow = flow_of(instruction),
        .repeat = isa_repeat(instruction),
        .head = raw->disp.size  ? raw->disp.offset
                : has_immediate ? raw->imm[0].offset
                                : instruction->length,
        .opcode = instruction->opcode,
        .modrm_at = raw->modrm.offset,
        .rex = instruction->attributes & ZYDIS_ATTRIB_HAS_REX ? bytes[raw->rex.offset] : 0,
        .constant_at = has_immediate ? raw->imm[0].offset : raw->disp.offset,
        .constant_size = (has_immediate ? raw->imm[0].size : raw->disp.size) / 8,
        .uses_fs = instruction->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS,
        .is_padding = instruction->mnemonic == ZYDIS_MNEMONIC_NOP ||
                      instruction->mnemonic == ZYDIS_MNEMONIC_INT3,
        .has_short_address = instruction->address_width == 32,
        .mask = isa_mask(&decoded),
    };
    describe_flags(instruction, &shape);
    describe_registers(&decoded, &shape);
    describe_step(&decoded, &shape);
    return shape;
}

/* A trie of heads. An entry is 0, a node, or MEMO_NODES more than the position of a shape. */
static const struct shape *remember(struct shape_memo *memo, const uint8_t *bytes)
{
    const struct shape *shape = &memo->unremembered;
    if (!shape->length || memo->shape_count == MEMO_SHAPES ||
        memo->node_count + LONGEST_INSTRUCTION >= MEMO_NODES)
        return shape;
    uint16_t *entry = &memo->nodes[0][bytes[0]];
    for (int i = 1; i < shape->head; i++) {
        if (!*entry)
            *entry = ++memo->node_count;
        entry = &memo->nodes[*entry][bytes[i]];
    }
    memo->shapes[memo->shape_count] = *shape;
    *entry = MEMO_NODES + memo->shape_count;
    return &memo->shapes[memo->shape_count++];
}

const struct shape *isa_shape(struct shape_memo *memo, const uint8_t *bytes, size_t size)
{
    unsigned entry = 0;
    for (size_t i = 0; i < size && entry < MEMO_NODES; i++)
        if (!(entry = memo->nodes[entry][bytes[i]]))
            break;
    if (entry >= MEMO_NODES && memo->shapes[entry - MEMO_NODES].length <= size)
        return &memo->shapes[entry - MEMO_NODES];
    memo->unremembered = decode_shape(bytes, size);
    return remember(memo, bytes);
}

static int64_t signed_at(const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

int64_t isa_constant(const struct shape *shape, const uint8_t *bytes)
{
    return signed_at(bytes + shape->constant_at, shape->constant_size);
}

uint64_t isa_target(const struct shape *shape, const uint8_t *bytes, uint64_t address)
{
    return address + shape->length + (uint64_t)isa_constant(shape, bytes);
}

uint64_t isa_referent(const struct shape *shape, const uint8_t *bytes, uint64_t address)
{
    return address + shape->length + (uint64_t)signed_at(bytes + shape->relative_at, 4);
}
