/* A store to a line that another core has stalls what follows it, so samples fall just around it.
 */
#include "base/macros.h"
#include "isa/decode.h"
#include "sources/sharing/sharing.h"

#define REACH 8 /* instructions, each way */

struct step {
    struct near_store store; /* of size 0 if it has none */
    uint32_t changed;        /* a bit for each general register */
    bool leaves, may_leave;
};

static struct step step_of(const struct decoded *decoded, int64_t distance)
{
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    struct step step = {.leaves = category == ZYDIS_CATEGORY_CALL ||
                                  category == ZYDIS_CATEGORY_RET ||
                                  category == ZYDIS_CATEGORY_UNCOND_BR,
                        .may_leave = category == ZYDIS_CATEGORY_COND_BR};
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            step.changed |= 1U << isa_general_register(operand->reg.value);
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
            operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.base == ZYDIS_REGISTER_RSP)
            continue;
        bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
        step.store = (struct near_store){
            isa_general_register(operand->mem.base),
            isa_general_register(operand->mem.index),
            operand->mem.scale,
            (uint8_t)MIN(operand->size / 8, 64),
            is_relative,
            operand->mem.disp.value + (is_relative ? distance + decoded->instruction.length : 0)};
    }
    step.changed &= ~(1U << NO_REGISTER);
    return step;
}

/* Unless its registers have other values at the sample. */
static void consider(struct near_stores *found, const struct step *step, uint32_t changed)
{
    if (step->store.size && found->count < NEAR_STORES &&
        !(changed & (1U << step->store.base | 1U << step->store.index)))
        found->of[found->count++] = step->store;
}

struct near_stores stores_near(const uint8_t *code, size_t size, size_t offset)
{
    struct near_stores found = {0};
    struct step before[REACH];
    struct decoded decoded;
    size_t at = 0, count = 0;
    for (; at < offset && isa_decode(code + at, size - at, &decoded);
         at += decoded.instruction.length)
        before[count++ % REACH] = step_of(&decoded, (int64_t)at - (int64_t)offset);
    if (at != offset)
        return found;
    uint32_t changed = 0;
    for (size_t back = 1; back <= MIN(count, REACH) && !before[(count - back) % REACH].leaves;
         back++) {
        const struct step *step = &before[(count - back) % REACH];
        consider(&found, step, changed |= step->changed);
    }
    changed = 0;
    for (size_t ahead = 0; ahead < REACH && at < size && isa_decode(code + at, size - at, &decoded);
         ahead++) {
        struct step step = step_of(&decoded, (int64_t)at - (int64_t)offset);
        consider(&found, &step, changed);
        if (step.leaves || step.may_leave)
            break;
        changed |= step.changed;
        at += decoded.instruction.length;
    }
    return found;
}
