#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *memory_check(void *allocated)
{
    if (!allocated)
        memory_exhausted();
    return allocated;
}

void *memory_new(size_t count, size_t size)
{
    return memory_check(calloc(count ? count : 1, size));
}

void *list_grow(void *items, size_t count, size_t size)
{
    /* The capacity is implied: the next power of two. */
    if (!(count & (count - 1)))
        items = reallocarray(items, count ? count * 2 : 1, size);
    memset((char *)memory_check(items) + count * size, 0, size);
    return items;
}

void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count)
        qsort(items, count, size, compare);
}

void *list_floor(const void *items, size_t count, size_t size, unsigned long key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (char *)items + (low - 1) * size : NULL;
}

int list_compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
