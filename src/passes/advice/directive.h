/* OpenMP directives with all their clauses, and the flags that they need. Text lives as long as the
 * analysis. */
#pragma once

#include "passes/advice/facts.h"

enum construct_kind { FOR_VECTORS, FOR_THREADS, FOR_BOTH, FOR_DEVICE, FOR_TEAMS };

enum flag {
    FLAG_OPENMP,
    FLAG_SIMD,
    FLAG_NATIVE,
    FLAG_NO_FUSING, /* keeps the rounding, where the last brings multiply-adds */
    FLAG_STRIDES,   /* GCC adds a version for strides that turn out to be 1 */
    FLAG_NO_TRAPS,
    FLAG_NO_ERRNO,
    FLAG_VECTOR_LIBRARY,
    FLAG_FAST_MATH, /* changes rounding */
    FLAG_COUNT
};
#define FLAG(name) (1U << FLAG_##name)

/* Why the loop's text allows no such directive; or nothing. */
struct judgement directive_obstacle(const struct analysis *analysis, const struct facts *loop,
                                    enum construct_kind kind);

/* The loop that is all of its body, and may be collapsed with it; or NULL. */
const struct facts *collapsible_inner(const struct facts *loop);

/* What follows "omp", for that many collapsed loops. The loop must have no obstacle. */
const char *directive_of(const struct analysis *analysis, const struct facts *loop,
                         enum construct_kind kind, int depth);

/* Sets the directive and the action of a judgement that has its flags. */
void advise_directive(const struct analysis *analysis, const struct facts *loop,
                      const char *directive, struct judgement *judgement);

/* Blanks separate them. */
const char *flags_text(const struct analysis *analysis, unsigned flags);
