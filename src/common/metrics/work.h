/* What executed instructions add up to. docs/counting.md defines each quantity. Pure. */
#pragma once

#include <stdint.h>

#include "metrics/traces.h"

enum precision { PRECISION_HALF, PRECISION_SINGLE, PRECISION_DOUBLE, PRECISION_COUNT };
enum width { WIDTH_SCALAR, WIDTH_128, WIDTH_256, WIDTH_512, WIDTH_COUNT };

/* The machine loops that a compiler makes of one source loop. These values are stored. */
enum part_kind {
    PART_BODY,
    PART_PEEL,
    PART_REMAINDER,
    PART_VERSION, /* runs instead of the body */
    PART_KIND_COUNT
};

enum quantity {
    WORK_FLOPS, /* the first of one for each precision and width: see flops_at */
    WORK_X87_FLOPS = WORK_FLOPS + PRECISION_COUNT * WIDTH_COUNT,
    WORK_FUSED_FLOPS,  /* of all FLOPs, those of multiply-adds */
    WORK_MASKED_FLOPS, /* of all FLOPs, those of instructions with a mask */
    WORK_INT_OPS,
    WORK_VECTOR_INT_OPS, /* of those */
    WORK_BYTES_LOADED,
    WORK_BYTES_STORED,
    WORK_LOCAL_BYTES, /* of both, those at a fixed place in the stack frame or the program */
    WORK_INSTRUCTIONS,
    WORK_LOADS,
    WORK_STORES,
    WORK_BRANCHES,
    WORK_FP_INSTRUCTIONS,
    WORK_INSERTED,           /* micro-operations of the code cache's */
    WORK_TRACED,             /* of the instructions, those that ran in traced code */
    WORK_DOUBTED_OPERATIONS, /* the 95% errors that come from sampled masks */
    WORK_DOUBTED_BYTES,
    /* The rest come from simulated caches, and are 0 in a process that was not traced. */
    WORK_TRACEABLE, /* its loads and stores */
    WORK_SIMULATED, /* of those, the ones that the rest stand for */
    WORK_MISSES,    /* each of these three is the first of one for each level, in lines */
    WORK_WRITE_BACKS = WORK_MISSES + CACHE_LEVELS,
    WORK_DOUBTS = WORK_WRITE_BACKS + CACHE_LEVELS, /* could as well be misses as hits */
    WORK_QUANTITY_COUNT = WORK_DOUBTS + CACHE_LEVELS
};

struct work {
    int64_t of[WORK_QUANTITY_COUNT];
};

static inline enum quantity flops_at(enum precision precision, enum width width)
{
    return WORK_FLOPS + precision * WIDTH_COUNT + width;
}

/* Counts may come from a file, so they stop at the largest number and never wrap. */
static inline int64_t count_add(int64_t sum, int64_t part, int64_t times)
{
    int64_t added;
    return __builtin_mul_overflow(part, times, &added) || __builtin_add_overflow(sum, added, &sum)
               ? INT64_MAX
               : sum;
}

static inline void work_add(struct work *sum, const struct work *part, int64_t times)
{
    for (int quantity = 0; quantity < WORK_QUANTITY_COUNT; quantity++)
        if (part->of[quantity])
            sum->of[quantity] = count_add(sum->of[quantity], part->of[quantity], times);
}

static inline int64_t work_sum(const struct work *work, int first, int count, int stride)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum = count_add(sum, work->of[first + i * stride], 1);
    return sum;
}

static inline int64_t work_flops(const struct work *work)
{
    return work_sum(work, WORK_FLOPS, WORK_X87_FLOPS - WORK_FLOPS + 1, 1);
}

static inline int64_t work_flops_in(const struct work *work, enum precision precision)
{
    return work_sum(work, flops_at(precision, 0), WIDTH_COUNT, 1);
}

/* Without the x87's. */
static inline int64_t work_flops_at(const struct work *work, enum width width)
{
    return work_sum(work, flops_at(0, width), PRECISION_COUNT, WIDTH_COUNT);
}

static inline int64_t work_bytes(const struct work *work)
{
    return work_sum(work, WORK_BYTES_LOADED, 2, 1);
}

static inline int64_t work_accesses(const struct work *work)
{
    return work_sum(work, WORK_LOADS, 2, 1);
}

/* The width that does most of the FLOPs. */
static inline enum width work_main_width(const struct work *work)
{
    enum width main = WIDTH_SCALAR;
    for (enum width width = WIDTH_128; width < WIDTH_COUNT; width++)
        if (work_flops_at(work, width) > work_flops_at(work, main))
            main = width;
    return main;
}
