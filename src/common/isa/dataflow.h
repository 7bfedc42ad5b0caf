/* Which registers and memory an x86-64 instruction takes its values from, and gives them to. Pure
 * and async-signal-safe. */
#pragma once

#include "isa/shape.h"

/* The general registers have their own numbers. The stack pointer is left out. */
enum {
    FIRST_VECTOR_REGISTER = 16,
    FIRST_MASK_REGISTER = 48,
    CARRY_FLAG = 56,
    OTHER_FLAGS,
    VIA_MEMORY = 63 /* stands for the memory operand, in `accumulators` */
};

#define REGISTER_BIT(number) (UINT64_C(1) << (number))

enum effect {
    EFFECT_OTHER,
    EFFECT_MOVE, /* also conversions and shuffles */
    EFFECT_ADD,
    EFFECT_MULTIPLY,
    EFFECT_EXTREME, /* minimum or maximum */
    EFFECT_AND,
    EFFECT_OR,
    EFFECT_XOR,
    EFFECT_COMPARE,
    EFFECT_SELECT,
    EFFECT_PUSH, /* of a register */
    EFFECT_POP,
    EFFECT_CALL,
    EFFECT_RETURN
};

/* At base + scale * index + displacement. A gather has an index in each lane of a vector. */
struct memory_operand {
    int64_t displacement;
    uint16_t size;       /* of one lane */
    uint8_t base, index; /* or NO_REGISTER; a gather's index is the number of a vector register */
    uint8_t scale, lanes, index_bytes; /* the last is 0 except in a gather */
    bool reads : 1, writes : 1;
    bool is_relative : 1; /* to the end of the instruction */
    bool uses_fs : 1, is_short : 1;
    bool is_repeated : 1;  /* rcx times, upwards */
    bool is_streaming : 1; /* a store that passes the caches by */
    bool is_implied : 1;   /* on the stack, by a push, pop, call or return */
};

struct dataflow {
    uint64_t reads, writes;
    uint64_t addresses;    /* of those that it reads */
    uint64_t accumulators; /* those whose value goes into the result as a running total would */
    enum effect effect;
    int32_t
        step; /* the constant that an addition adds; 1 if it has none, and 0 for other effects */
    bool uses_x87; /* whose registers are not followed */
    bool is_floating, is_atomic;
    bool truncates;   /* to a whole number */
    bool divides;     /* or takes a square root, in the same slow unit */
    bool is_extended; /* encoded as AVX or AVX-512 */
    unsigned operand_count;
    struct memory_operand operands[2];
};

/* Nothing, for bytes that are no instruction. */
struct dataflow isa_dataflow(const uint8_t *bytes, size_t size);
