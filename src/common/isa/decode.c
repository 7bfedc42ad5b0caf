#include "isa/decode.h"

#include <string.h>

#include "base/macros.h"

bool isa_decode(const uint8_t *bytes, size_t size, struct decoded *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded->instruction, decoded->operands));
}

uint8_t isa_general_register(ZydisRegister part)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(part);
    if (class < ZYDIS_REGCLASS_GPR8 || class > ZYDIS_REGCLASS_GPR64)
        return NO_REGISTER;
    return ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part));
}

static bool is_vector_register(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    return class >= ZYDIS_REGCLASS_MMX && class <= ZYDIS_REGCLASS_ZMM;
}

/* A gather's memory operand is one element. Its lanes are as many as both the data and the indexes
 * have; the opcode's lowest bit says that the indexes have 64 bits. */
static unsigned lanes_of_gather(const struct decoded *decoded, const ZydisDecodedOperand *memory)
{
    unsigned lanes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, memory->mem.index) /
                     (decoded->instruction.opcode & 1 ? 64 : 32);
    for (int i = 0; i < decoded->instruction.operand_count; i++)
        if (is_vector_register(&decoded->operands[i]))
            lanes = MIN(lanes, (unsigned)decoded->operands[i].size / memory->size);
    return lanes;
}

unsigned isa_lanes(const struct decoded *decoded)
{
    bool broadcasts = decoded->instruction.avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID;
    unsigned lanes = 0;
    for (int i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        bool is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
        if (is_memory && operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
            return lanes_of_gather(decoded, operand);
        if ((!is_memory && !is_vector_register(operand)) || (broadcasts && lanes))
            continue;
        /* Bitwise instructions have no elements of their own. */
        unsigned own = MAX(operand->size / CLAMP(operand->element_size, 1, 64), 1);
        lanes = lanes ? MIN(lanes, own) : own;
    }
    return MAX(lanes, 1);
}

static struct mask mask_in_vector(const struct decoded *decoded, int operand, unsigned lane_bytes)
{
    const ZydisDecodedOperand *mask = &decoded->operands[operand];
    ZydisRegister reg = mask->reg.value;
    bool is_gather = decoded->instruction.meta.category == ZYDIS_CATEGORY_AVX2GATHER;
    return (struct mask){
        .lanes = is_gather ? isa_lanes(decoded) : mask->size / 8 / lane_bytes,
        .reg = ZydisRegisterGetId(reg),
        .lane_bytes = lane_bytes,
        .is_wide = ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_YMM,
    };
}

struct mask isa_mask(const struct decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    if (instruction->avx.mask.mode == ZYDIS_MASK_MODE_MERGING ||
        instruction->avx.mask.mode == ZYDIS_MASK_MODE_ZEROING)
        return (struct mask){.lanes = isa_lanes(decoded),
                             .reg = ZydisRegisterGetId(instruction->avx.mask.reg)};
    if (instruction->meta.category == ZYDIS_CATEGORY_AVX2GATHER)
        return mask_in_vector(decoded, 2, decoded->operands[1].size / 8);
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        return mask_in_vector(decoded, 1, 4);
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return mask_in_vector(decoded, 1, 8);
    default:
        return (struct mask){0};
    }
}

enum repeat isa_repeat(const ZydisDecodedInstruction *instruction)
{
    if (instruction->meta.category != ZYDIS_CATEGORY_STRINGOP ||
        !(instruction->attributes &
          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)))
        return REPEAT_NONE;
    return instruction->cpu_flags->modified & ZYDIS_CPUFLAG_ZF ? REPEAT_WHILE : REPEAT_ALL;
}

bool isa_only_hints(const ZydisDecodedInstruction *instruction)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    return !strcmp(name, "nop") || strstr(name, "prefetch") || strstr(name, "erpf") ||
           !strncmp(name, "clflush", strlen("clflush")) || !strcmp(name, "clwb") ||
           !strcmp(name, "cldemote");
}
