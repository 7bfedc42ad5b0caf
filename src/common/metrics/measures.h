/* The events that counting can stand in for, as functions of work. Pure. */
#pragma once

#include <string.h>

#include "metrics/work.h"

enum measure {
    MEASURE_INSTRUCTIONS,
    MEASURE_LOADS,
    MEASURE_STORES,
    MEASURE_BRANCHES,
    MEASURE_FP_INSTRUCTIONS,
    MEASURE_FLOPS,
    MEASURE_SP_FLOPS,
    MEASURE_DP_FLOPS,
    /* One for each width. As in Intel's events: instructions, with a multiply-add as two. But one
     * with a mask counts by the share of its lanes that is active. */
    MEASURE_SP_STEPS,
    MEASURE_DP_STEPS = MEASURE_SP_STEPS + WIDTH_COUNT,
    /* One for each level of the simulated caches, in lines. */
    MEASURE_MISSES = MEASURE_DP_STEPS + WIDTH_COUNT,
    MEASURE_WRITE_BACKS = MEASURE_MISSES + CACHE_LEVELS,
    MEASURE_COUNT = MEASURE_WRITE_BACKS + CACHE_LEVELS
};

/* A bit for each measure that needs no simulation. */
#define EXACT_MEASURES ((1U << MEASURE_MISSES) - 1)

static inline bool measure_is_simulated(enum measure measure)
{
    return measure >= MEASURE_MISSES && measure < MEASURE_COUNT;
}

/* Results store these. */
static inline const char *measure_name(enum measure measure)
{
    static const char names[MEASURE_COUNT][16] = {
        "instructions",   "loads",         "stores",    "branches",  "fp_instructions",
        "flops",          "sp_flops",      "dp_flops",  "sp_scalar", "sp_128",
        "sp_256",         "sp_512",        "dp_scalar", "dp_128",    "dp_256",
        "dp_512",         "l1_misses",     "l2_misses", "l3_misses", "l1_write_backs",
        "l2_write_backs", "l3_write_backs"};
    return names[measure];
}

/* MEASURE_COUNT if there is none. */
static inline enum measure measure_named(const char *name)
{
    enum measure measure = 0;
    while (measure < MEASURE_COUNT && strcmp(measure_name(measure), name) != 0)
        measure++;
    return measure;
}

/* Running totals are whole numbers, so they are kept in these parts of a measure. */
static inline int measure_parts(enum measure measure)
{
    if (measure < MEASURE_SP_STEPS || measure >= MEASURE_MISSES)
        return 1;
    enum width width = (measure - MEASURE_SP_STEPS) % WIDTH_COUNT;
    return width == WIDTH_SCALAR ? 1 : (64 << width) / (measure < MEASURE_DP_STEPS ? 32 : 64);
}

static inline int64_t measure_in_parts(const struct work *work, enum measure measure)
{
    static const uint8_t plain[] = {WORK_INSTRUCTIONS, WORK_LOADS, WORK_STORES, WORK_BRANCHES,
                                    WORK_FP_INSTRUCTIONS};
    if (measure < MEASURE_FLOPS)
        return work->of[plain[measure]];
    if (measure >= MEASURE_MISSES)
        return work->of[WORK_MISSES + measure - MEASURE_MISSES];
    if (measure == MEASURE_FLOPS)
        return work_flops(work);
    if (measure < MEASURE_SP_STEPS)
        return work_flops_in(work, PRECISION_SINGLE + measure - MEASURE_SP_FLOPS);
    enum precision precision = measure < MEASURE_DP_STEPS ? PRECISION_SINGLE : PRECISION_DOUBLE;
    return work->of[flops_at(precision, (measure - MEASURE_SP_STEPS) % WIDTH_COUNT)];
}

static inline double measure_of(const struct work *work, enum measure measure)
{
    return (double)measure_in_parts(work, measure) / measure_parts(measure);
}
