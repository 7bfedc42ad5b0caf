#include "isa/dataflow.h"

#include <string.h>

#include "base/macros.h"
#include "isa/decode.h"

#define STATUS_FLAGS \
    (ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

/* Whether the name starts with one of the words, which blanks separate. */
static bool starts_with(const char *name, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")); words += length + !!words[length])
        if (!strncmp(name, words, length))
            return true;
    return false;
}

/* Without the letter of its encoding. */
static const char *name_of(const struct decoded *decoded)
{
    const char *name = ZydisMnemonicGetString(decoded->instruction.mnemonic);
    return name + (name[0] == 'v');
}

static enum effect effect_of(const char *name)
{
    static const struct {
        const char *starts;
        enum effect effect;
    } effects[] = {
        {"movmsk pmovmsk movbe andn pandn addsub pushf popf popcnt pmulh", EFFECT_OTHER},
        {"mov pmov kmov lddqu maskmov pmaskmov broadcast pbroadcast gather pgather scatter "
         "pscatter cvt cdqe cwde unpck punpck shuf pshufd perm insert extract pinsr pextr",
         EFFECT_MOVE},
        {"add sub inc dec lea padd psub hadd fmadd fnmadd", EFFECT_ADD},
        {"mul imul pmul divs divp", EFFECT_MULTIPLY},
        {"min max pmin pmax", EFFECT_EXTREME},
        {"and pand", EFFECT_AND},
        {"or por", EFFECT_OR},
        {"xor pxor", EFFECT_XOR},
        {"cmp pcmp comis ucomis test", EFFECT_COMPARE},
        {"cmov blendv pblendv", EFFECT_SELECT},
        {"push", EFFECT_PUSH},
        {"pop", EFFECT_POP},
        {"call", EFFECT_CALL},
        {"ret", EFFECT_RETURN},
    };
    for (size_t i = 0; i < LENGTH(effects); i++)
        if (starts_with(name, effects[i].starts))
            return effects[i].effect;
    return EFFECT_OTHER;
}

static uint64_t bit_of(ZydisRegister reg)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);
    uint8_t general = isa_general_register(reg);
    if (general != NO_REGISTER)
        return general == RSP ? 0 : REGISTER_BIT(general);
    if (class >= ZYDIS_REGCLASS_XMM && class <= ZYDIS_REGCLASS_ZMM)
        return REGISTER_BIT(FIRST_VECTOR_REGISTER + ZydisRegisterGetId(reg));
    return class == ZYDIS_REGCLASS_MASK
               ? REGISTER_BIT(FIRST_MASK_REGISTER + ZydisRegisterGetId(reg))
               : 0;
}

static uint64_t flag_bits(ZydisAccessedFlagsMask flags)
{
    return (flags & ZYDIS_CPUFLAG_CF ? REGISTER_BIT(CARRY_FLAG) : 0) |
           (flags & STATUS_FLAGS ? REGISTER_BIT(OTHER_FLAGS) : 0);
}

static void add_memory(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                       struct dataflow *flow)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    bool is_gather = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    struct memory_operand memory = {
        .displacement = operand->mem.disp.value,
        .size = operand->size / 8,
        .base = isa_general_register(operand->mem.base),
        .index = is_gather ? ZydisRegisterGetId(operand->mem.index)
                           : isa_general_register(operand->mem.index),
        .scale = MAX(operand->mem.scale, 1),
        .lanes = is_gather ? isa_lanes(decoded) : 1,
        .index_bytes = is_gather ? 4 << (instruction->opcode & 1) : 0,
        .reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_relative = operand->mem.base == ZYDIS_REGISTER_RIP,
        .uses_fs = operand->mem.segment == ZYDIS_REGISTER_FS,
        .is_short = instruction->address_width == 32,
        .is_repeated = isa_repeat(instruction) == REPEAT_ALL,
    };
    memory.is_streaming = memory.writes && starts_with(name_of(decoded), "movnt");
    memory.is_implied =
        memory.base == RSP && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if (memory.is_implied) {
        memory.is_short = false;
        memory.displacement = memory.writes ? -memory.size : 0;
    }
    flow->addresses |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
    if (memory.size && flow->operand_count < LENGTH(flow->operands))
        flow->operands[flow->operand_count++] = memory;
}

/* The values that go in, in the manual's order. */
struct sources {
    uint64_t of[2 * ZYDIS_MAX_OPERAND_COUNT];
    unsigned count;
};

/* These keep the rest of a register whose old value nobody wants. Compilers take any. */
static bool merges_falsely(const char *name)
{
    return starts_with(name, "cvtsi2s cvtusi2s cvtss2sd cvtsd2ss sqrts rounds rndscales rcpss "
                             "rsqrtss rcp14s rsqrt14s movhlps movlp movss movsd gather pgather");
}

static void add_operand(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                        struct dataflow *flow, struct sources *sources)
{
    bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        sources->of[sources->count++] = bit_of(operand->mem.base);
        sources->of[sources->count++] = bit_of(operand->mem.index);
        flow->addresses |= operand->mem.scale > 1 ? bit_of(operand->mem.index) : 0;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        add_memory(decoded, operand, flow);
        if (reads)
            sources->of[sources->count++] = REGISTER_BIT(VIA_MEMORY);
    } else if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER) {
        sources->of[sources->count++] = 0;
    } else if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK) {
        uint64_t mask = operand->reg.value == ZYDIS_REGISTER_K0 ? 0 : bit_of(operand->reg.value);
        flow->reads |= mask;
    } else if (bit_of(operand->reg.value)) {
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            flow->writes |= bit_of(operand->reg.value);
        bool may_keep = operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE &&
                        (flow->effect == EFFECT_SELECT || isa_mask(decoded).lanes);
        if (reads || may_keep)
            sources->of[sources->count++] = bit_of(operand->reg.value);
    }
}

/* Such as `xor r, r`, whose result is the same whatever the register held. */
static bool makes_constant(const char *name, const struct sources *sources)
{
    return sources->count >= 2 && sources->of[0] == sources->of[1] &&
           (sources->count == 2 || sources->of[1] == sources->of[2]) &&
           starts_with(name, "xor pxor kxor kxnor sub psub sbb pcmpeq pternlog");
}

static uint64_t accumulators_of(const char *name, enum effect effect, const struct sources *sources)
{
    uint64_t once = 0, twice = 0;
    for (unsigned i = 0; i < sources->count; i++) {
        twice |= once & sources->of[i];
        once |= sources->of[i];
    }
    if (effect == EFFECT_MOVE || effect == EFFECT_OTHER)
        return effect == EFFECT_MOVE ? once : 0;
    if (starts_with(name, "fmadd fnmadd"))
        once = sources->of[strstr(name, "231") ? 0 : strstr(name, "132") ? 1 : 2];
    else if (starts_with(name, "sub psub div"))
        once = sources->of[0];
    return starts_with(name, "hadd") ? once : once & ~twice;
}

static int32_t step_of(const char *name, const struct decoded *decoded)
{
    const ZydisDecodedOperand *last =
        &decoded->operands[MAX(decoded->instruction.operand_count_visible, 1) - 1];
    int64_t amount = last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? last->imm.value.s
                     : !strcmp(name, "lea") && !last->mem.index ? last->mem.disp.value
                                                                : 1;
    return (int32_t)(starts_with(name, "sub psub dec") ? -amount : amount);
}

static bool is_floating(const char *name, uint64_t registers)
{
    const char *end = name + strlen(name);
    return registers >> FIRST_VECTOR_REGISTER & UINT32_MAX && name[0] != 'p' &&
           (end[-2] == 's' || end[-2] == 'p');
}

struct dataflow isa_dataflow(const uint8_t *bytes, size_t size)
{
    struct decoded decoded;
    if (!isa_decode(bytes, size, &decoded) || isa_only_hints(&decoded.instruction))
        return (struct dataflow){0};
    const ZydisDecodedInstruction *instruction = &decoded.instruction;
    const char *name = name_of(&decoded);
    struct dataflow flow = {.effect = effect_of(name),
                            .uses_x87 = instruction->meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
                                        instruction->meta.isa_ext == ZYDIS_ISA_EXT_MMX};
    struct sources sources = {0};
    for (int i = 0; i < instruction->operand_count; i++)
        add_operand(&decoded, &decoded.operands[i], &flow, &sources);
    if (makes_constant(name, &sources))
        sources = (struct sources){0};
    if (merges_falsely(name) && sources.count > 1 && !instruction->cpu_flags->tested)
        sources.of[0] = 0;
    if ((flow.effect == EFFECT_PUSH || flow.effect == EFFECT_POP) &&
        decoded.operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER)
        flow.effect = EFFECT_MOVE;
    for (unsigned i = 0; i < sources.count; i++)
        flow.reads |= sources.of[i] & ~REGISTER_BIT(VIA_MEMORY);
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    flow.reads |= flow.addresses | flag_bits(flags->tested);
    flow.writes |= flag_bits(flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    flow.accumulators = accumulators_of(name, flow.effect, &sources) & ~flow.addresses;
    flow.step = flow.effect == EFFECT_ADD ? step_of(name, &decoded) : 0;
    flow.is_floating = is_floating(name, flow.reads | flow.writes);
    flow.is_atomic = instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK;
    flow.truncates = starts_with(name, "cvtt");
    flow.divides = starts_with(name, "div idiv sqrt");
    flow.is_extended = instruction->encoding >= ZYDIS_INSTRUCTION_ENCODING_XOP;
    return flow;
}
