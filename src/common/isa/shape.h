/* What it takes to move an x86-64 instruction and to follow control through it. Nothing here
 * allocates or locks; a memo belongs to one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "isa/operands.h"

#define LONGEST_INSTRUCTION 15

/* Carry, parity, adjust, zero, sign and overflow, one bit each. */
#define ALL_FLAGS 0x3f

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH,       /* on the flags */
    FLOW_COUNT_BRANCH, /* on rcx: loop and jrcxz, which reach only 127 bytes */
    FLOW_TRANSACTION,  /* xbegin */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_RETURN,
    FLOW_SYSTEM_CALL,
    FLOW_PAUSE,
    FLOW_TRAP,    /* raises a signal */
    FLOW_FOREIGN, /* a far transfer, or bytes that Zydis does not know; the length is 0 for those */
    FLOW_USES_GS
};

static inline bool flow_is_conditional(enum flow flow)
{
    return flow >= FLOW_BRANCH && flow <= FLOW_TRANSACTION;
}

static inline bool flow_has_target(enum flow flow)
{
    return flow >= FLOW_BRANCH && flow <= FLOW_CALL;
}

static inline bool flow_is_call(enum flow flow)
{
    return flow == FLOW_CALL || flow == FLOW_INDIRECT_CALL;
}

/* It does not depend on displacements or immediates. Positions are in bytes, 0 if absent. */
struct shape {
    uint8_t length, flow, repeat;
    uint8_t head; /* the bytes before the first constant */
    uint8_t opcode, modrm_at, rex;
    uint8_t constant_at, constant_size; /* a branch's distance, an immediate, or lea's offset */
    uint8_t relative_at;                /* of a displacement from rip */
    uint8_t spare_register;             /* one that could stand in for rip */
    uint8_t flags_read, flags_killed;
    uint8_t step_register; /* to which it adds step_sign times the constant (or 1) */
    int8_t step_sign;
    bool step_is_wide : 1, uses_fs : 1, is_padding : 1, has_short_address : 1;
    bool can_be_absolute : 1;   /* its operand relative to rip could be a 32-bit address instead */
    uint16_t written, compared; /* general registers, one bit each */
    struct mask mask;
};

/* Code repeats a few thousand heads, so remembering them saves nine tenths of decoding. Start with
 * zeroed memory, most of which is never touched. */
#define MEMO_NODES 16384
#define MEMO_SHAPES 49151
struct shape_memo {
    uint16_t node_count, shape_count;
    struct shape unremembered;
    struct shape shapes[MEMO_SHAPES];
    uint16_t nodes[MEMO_NODES][256];
};

/* Reads at most `size` bytes. The result is valid until the next call. */
const struct shape *isa_shape(struct shape_memo *memo, const uint8_t *bytes, size_t size);

/* Signed. */
int64_t isa_constant(const struct shape *shape, const uint8_t *bytes);
/* Where a branch at `address` leads, and what an operand relative to rip refers to. */
uint64_t isa_target(const struct shape *shape, const uint8_t *bytes, uint64_t address);
uint64_t isa_referent(const struct shape *shape, const uint8_t *bytes, uint64_t address);
