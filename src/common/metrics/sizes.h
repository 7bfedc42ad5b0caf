/* Messages are counted by size: under 16 bytes, under 256, and so on. Results store the counts.
 * Pure. */
#pragma once

#include <stdint.h>

#define SIZE_CLASSES 7

static inline unsigned size_class(uint64_t bytes)
{
    unsigned class = (63 - (unsigned)__builtin_clzll(bytes | 1)) / 4;
    return class < SIZE_CLASSES ? class : SIZE_CLASSES - 1;
}
