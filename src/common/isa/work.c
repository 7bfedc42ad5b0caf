#include "isa/work.h"

#include <string.h>

#include "base/macros.h"
#include "isa/decode.h"
#include "isa/operations.h"

#define TILE_BYTES 1024

static unsigned register_bits(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
               ? ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)
               : operand->size;
}

static bool is_tile(const struct decoded *decoded)
{
    return decoded->instruction.meta.category == ZYDIS_CATEGORY_AMX_TILE;
}

static void add_floating(const struct decoded *decoded, struct operations operations,
                         struct work *work)
{
    const char *name = ZydisMnemonicGetString(decoded->instruction.mnemonic);
    const char *suffix = operations.arithmetic == ARITHMETIC_FLOAT ? name + strlen(name) - 2 : "ps";
    enum precision precision = suffix[1] == 'd'   ? PRECISION_DOUBLE
                               : suffix[1] == 's' ? PRECISION_SINGLE
                                                  : PRECISION_HALF;
    unsigned bits = register_bits(decoded->operands);
    unsigned lanes = suffix[0] == 's' || is_tile(decoded) ? 1 : bits / (16U << precision);
    enum width width = suffix[0] == 's' ? WIDTH_SCALAR : MIN(WIDTH_128 + bits / 256, WIDTH_512);
    int64_t flops = lanes * operations.per_lane + bits / 128 * operations.per_128_bits;
    work->of[flops_at(strstr(name, "bf16") ? PRECISION_HALF : precision, width)] = flops;
    work->of[WORK_FUSED_FLOPS] = operations.is_fused ? flops : 0;
}

/* `xor r, r` is how a register is cleared. */
static bool only_clears(const struct decoded *decoded)
{
    int count = decoded->instruction.operand_count_visible;
    const ZydisDecodedOperand *last = &decoded->operands[MAX(count, 2) - 1], *before = last - 1;
    return strstr(ZydisMnemonicGetString(decoded->instruction.mnemonic), "xor") &&
           last->type == ZYDIS_OPERAND_TYPE_REGISTER && before->type == last->type &&
           last->reg.value == before->reg.value;
}

static void add_integer(const struct decoded *decoded, struct operations operations,
                        struct work *work)
{
    const ZydisDecodedOperand *result = decoded->operands;
    bool is_vector = result->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                     isa_general_register(result->reg.value) == NO_REGISTER;
    unsigned lanes =
        is_vector && !is_tile(decoded) ? result->size / CLAMP(result->element_size, 1, 64) : 1;
    if (only_clears(decoded))
        return;
    work->of[WORK_INT_OPS] =
        lanes * operations.per_lane + result->size / 128 * operations.per_128_bits;
    work->of[WORK_VECTOR_INT_OPS] = is_vector ? work->of[WORK_INT_OPS] : 0;
}

static struct work arithmetic_of(const struct decoded *decoded)
{
    struct work work = {0};
    struct operations operations = isa_operations(decoded->instruction.mnemonic);
    if (operations.arithmetic == ARITHMETIC_X87)
        work.of[WORK_X87_FLOPS] = operations.per_lane;
    else if (operations.arithmetic == ARITHMETIC_INTEGER)
        add_integer(decoded, operations, &work);
    else if (operations.arithmetic > ARITHMETIC_NONE)
        add_floating(decoded, operations, &work);
    return work;
}

static bool is_local(const ZydisDecodedOperand *operand)
{
    return !operand->mem.index &&
           (operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.base == ZYDIS_REGISTER_RIP);
}

static struct work traffic_of(const struct decoded *decoded)
{
    struct work work = {0};
    for (int i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || isa_only_hints(&decoded->instruction))
            continue;
        int64_t bytes = operand->size / 8;
        if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
            bytes *= isa_lanes(decoded);
        else if (!bytes && is_tile(decoded))
            bytes = TILE_BYTES;
        bool loads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
        bool stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        work.of[WORK_LOADS] += loads;
        work.of[WORK_STORES] += stores;
        work.of[WORK_BYTES_LOADED] += loads * bytes;
        work.of[WORK_BYTES_STORED] += stores * bytes;
        work.of[WORK_LOCAL_BYTES] += is_local(operand) * (loads + stores) * bytes;
    }
    return work;
}

/* A broadcast loads its one element whatever the mask says. */
static void share_among_lanes(const struct decoded *decoded, struct instruction_work *work)
{
    bool broadcasts = decoded->instruction.avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID;
    for (int quantity = 0; quantity < (broadcasts ? WORK_BYTES_LOADED : WORK_INSTRUCTIONS);
         quantity++) {
        work->per_unit.of[quantity] = work->fixed.of[quantity] / work->lanes;
        work->fixed.of[quantity] %= work->lanes;
    }
}

struct instruction_work isa_work(const uint8_t *bytes, size_t size)
{
    struct decoded decoded;
    if (!isa_decode(bytes, size, &decoded))
        return (struct instruction_work){0};
    const ZydisDecodedInstruction *instruction = &decoded.instruction;
    struct instruction_work work = {arithmetic_of(&decoded), .lanes = isa_mask(&decoded).lanes};
    struct work traffic = traffic_of(&decoded);
    work_add(isa_repeat(instruction) ? &work.per_unit : &work.fixed, &traffic, 1);
    work.fixed.of[WORK_FP_INSTRUCTIONS] = work_flops(&work.fixed) > 0;
    if (work.lanes || is_tile(&decoded))
        work.fixed.of[WORK_MASKED_FLOPS] = work_flops(&work.fixed);
    if (work.lanes)
        share_among_lanes(&decoded, &work);
    work.fixed.of[WORK_INSTRUCTIONS] = 1;
    work.fixed.of[WORK_BRANCHES] = instruction->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    return work;
}
