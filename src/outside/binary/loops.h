/* Finds the loops of a binary's functions. Not thread-safe. */
#pragma once

#include "base/map.h"
#include "binary/binary.h"
#include "binary/function_loops.h"

/* The functions of one binary that have been looked at. Starts zeroed. */
struct known_loops {
    LIST(struct function_loops *) functions;
    struct map places;
};

/* Of the function that binary_function finds. They belong to `known`. Code for other CPUs than
 * x86-64 has no loops. */
const struct function_loops *loops_at(struct known_loops *known, struct binary *binary,
                                      uint64_t address, uint64_t range_start);
void loops_free(struct known_loops *known);

/* The innermost loop at an address, or -1; and how far the answer holds. */
int loop_at(const struct function_loops *function, uint64_t address, uint64_t *until);
