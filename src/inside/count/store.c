#include "count/store.h"

#include "base/hash.h"
#include "base/macros.h"
#include "base/pages.h"
#include "count/host.h"

#define FIRST_BITS 12
#define SMALL_PAGES_UP_TO (8 * HUGE_PAGE)

/* The process has one ledger of base/pages.h, which is the runtime's. */
void *pages_at(uintptr_t address, size_t size, int protection)
{
    return host->new_pages(address, size, protection);
}

void pages_free(void *pages, size_t size)
{
    host->free_pages(pages, size);
}

/* Clearing huge pages costs more than their fewer faults save, until an array is large. */
void *store_reserve(size_t size)
{
    char *memory = pages_new(size);
    if (memory && size > SMALL_PAGES_UP_TO + HUGE_PAGE)
        madvise(memory + SMALL_PAGES_UP_TO, size - SMALL_PAGES_UP_TO, MADV_HUGEPAGE);
    return memory;
}

/* Keys that are close are used together, and get slots that are close. */
static struct index_slot *find(const struct index *index, uint64_t key)
{
    size_t mask = ((size_t)1 << index->bits) - 1;
    size_t place = ((hash_word(key / 64) >> (64 - index->bits)) + key % 64 / 8) & mask;
    while (index->slots[place].key && index->slots[place].key != key)
        place = (place + 1) & mask;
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
    if ((!index->slots || index->count >= (size_t)1 << (index->bits - 1)) && !grow(index))
        return NULL;
    struct index_slot *slot = find(index, key);
    index->count += !slot->key;
    slot->key = key;
    return &slot->value;
}

void index_clear(struct index *index)
{
    if (index->slots)
        pages_free(index->slots, sizeof *index->slots << index->bits);
    *index = (struct index){0};
}

uint32_t index_number(struct index *index, uint64_t key)
{
    uint32_t *number = index_at(index, key + 1);
    if (number && !*number)
        *number = index->count;
    return number ? *number : 0;
}
