#include "sources/annotations/probe/keys.h"

#include "base/hash.h"
#include "base/pages.h"
#include "eaves.h"
#include "runtime/process.h"

#define BUCKET_BITS 14
#define KEYS_AT_ONCE 1024
#define MOST_KEYS (2 * EAVES_MAX_REGIONS)

struct keyed {
    struct keyed *next;
    word space;
    uint64_t key;
    uint64_t value[KEYED_SIZE / sizeof(uint64_t)];
};

static struct {
    struct keyed *buckets[1 << BUCKET_BITS], *removed, *fresh;
    int made;
} keys;

static struct keyed **link_to(word space, uint64_t key)
{
    struct keyed **link = &keys.buckets[hash_word(hash_combine(space, key)) >> (64 - BUCKET_BITS)];
    while (*link && ((*link)->space != space || (*link)->key != key))
        link = &(*link)->next;
    return link;
}

static struct keyed *take_unused(void)
{
    KEEP_ERRNO;
    struct keyed *keyed = keys.removed;
    if (keyed) {
        keys.removed = keyed->next;
        return keyed;
    }
    if (keys.made % KEYS_AT_ONCE == 0)
        keys.fresh = keys.made < MOST_KEYS ? pages_new(KEYS_AT_ONCE * sizeof *keyed) : NULL;
    return keys.fresh ? &keys.fresh[keys.made++ % KEYS_AT_ONCE] : NULL;
}

void *key_find(word space, uint64_t key)
{
    struct keyed *keyed = *link_to(space, key);
    return keyed ? keyed->value : NULL;
}

void *key_add(word space, uint64_t key)
{
    struct keyed **link = link_to(space, key);
    if (!*link && (*link = take_unused()))
        **link = (struct keyed){.space = space, .key = key};
    if (!*link)
        process_count_loss(LOSS_REGION_COUNT);
    return *link ? (*link)->value : NULL;
}

void key_remove(word space, uint64_t key)
{
    struct keyed **link = link_to(space, key), *keyed = *link;
    if (!keyed)
        return;
    *link = keyed->next;
    keyed->next = keys.removed;
    keys.removed = keyed;
}
