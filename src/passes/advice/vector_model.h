/* How fast an innermost loop would be with vectors. Pure. docs/advice.md has the method. */
#pragma once

#include "passes/advice/facts.h"

/* Of its accesses in the windows. */
struct mix {
    double all, stack;
    double unit, bytes;       /* side by side, and what those move */
    double near, far;         /* with even gaps: within a few elements, or more */
    double gathers, scatters; /* irregular loads and stores */
};
struct mix mix_of(const struct facts *loop);

/* 0 for scalar code. */
int present_bits(const struct facts *loop);
int element_bits(const struct facts *loop);

/* With vectors of that width, however fast the memory. */
double vector_issue_speedup(const struct analysis *analysis, const struct facts *loop, int bits);
double vector_speedup(const struct analysis *analysis, const struct facts *loop, int bits);

/* The time that the divider takes for a trip, in cycles. */
double divider_cycles(const struct facts *loop);
