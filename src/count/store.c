#include "count/store.h"

#include "base/hash.h"
#include "base/macros.h"
#include "base/pages.h"

#define HUGE_PAGE ((size_t)2 << 20)
#define FIRST_BITS 12

/* Page faults would be a large program's main cost. A small one never gets to the huge pages. */
void *store_reserve(size_t size)
{
    char *memory = pages_new(size);
    if (memory && size > 2 * HUGE_PAGE)
        madvise(memory + HUGE_PAGE / 4, size - HUGE_PAGE / 4, MADV_HUGEPAGE);
    return memory;
}

static struct index_slot *find(const struct index *index, uint64_t key)
{
    size_t place = hash_word(key) >> (64 - index->bits);
    while (index->slots[place].key && index->slots[place].key != key)
        place = (place + 1) & (((size_t)1 << index->bits) - 1);
    return &index->slots[place];
}

uint32_t index_get(const struct index *index, uint64_t key)
{
    return index->slots ? find(index, key)->value : 0;
}

static bool grow(struct index *index)
{
    struct index larger = {NULL, index->count, index->slots ? index->bits + 2 : FIRST_BITS};
    if (!(larger.slots = store_reserve(sizeof *larger.slots << larger.bits)))
        return false;
    for (size_t i = 0; index->slots && i < (size_t)1 << index->bits; i++)
        if (index->slots[i].key)
            *find(&larger, index->slots[i].key) = index->slots[i];
    index_clear(index);
    *index = larger;
    return true;
}

uint32_t *index_at(struct index *index, uint64_t key)
{
    if ((!index->slots || index->count >= (size_t)3 << (index->bits - 2)) && !grow(index))
        return NULL;
    struct index_slot *slot = find(index, key);
    index->count += !slot->key;
    slot->key = key;
    return &slot->value;
}

void index_clear(struct index *index)
{
    if (index->slots)
        munmap(index->slots, sizeof *index->slots << index->bits);
    *index = (struct index){0};
}

/* Shell's sort, because qsort may allocate. */
void store_sort(uint64_t *keys, size_t count)
{
    static const size_t gaps[] = {19930, 8858, 3937, 1750, 701, 301, 132, 57, 23, 10, 4, 1};
    for (const size_t *gap = gaps; gap < gaps + LENGTH(gaps); gap++) {
        for (size_t i = *gap; i < count; i++) {
            uint64_t key = keys[i];
            size_t place = i;
            for (; place >= *gap && keys[place - *gap] > key; place -= *gap)
                keys[place] = keys[place - *gap];
            keys[place] = key;
        }
    }
}
