#include "metrics/cache_shapes.h"

#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>

#define INTEL_LEAF 4
#define AMD_LEAF 0x8000001d
#define INSTRUCTION_CACHE 2

static void read_leaf(unsigned leaf, struct cache_shape *shapes)
{
    unsigned kind = 0, sizes = 0, sets = 0, unused = 0;
    for (unsigned i = 0; __get_cpuid_count(leaf, i, &kind, &sizes, &sets, &unused) && kind & 31;
         i++) {
        unsigned level = (kind >> 5 & 7) - 1;
        if ((kind & 31) != INSTRUCTION_CACHE && level < CACHE_LEVELS &&
            (sizes & 0xfff) + 1 == CACHE_LINE)
            shapes[level] = (struct cache_shape){(sets + 1) * ((sizes >> 12 & 0x3ff) + 1),
                                                 (sizes >> 22) + 1, (kind >> 14 & 0xfff) + 1};
    }
}

bool cache_shapes_read(struct cache_shape shapes[CACHE_LEVELS])
{
    memset(shapes, 0, CACHE_LEVELS * sizeof *shapes);
    read_leaf(INTEL_LEAF, shapes);
    if (!shapes[0].sets)
        read_leaf(AMD_LEAF, shapes);
    return __builtin_popcount(shapes[0].sets) == 1 && shapes[1].sets &&
           shapes[CACHE_LEVELS - 1].sets;
}
#else
bool cache_shapes_read(struct cache_shape shapes[CACHE_LEVELS])
{
    memset(shapes, 0, CACHE_LEVELS * sizeof *shapes);
    return false;
}
#endif
