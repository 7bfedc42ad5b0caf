#include "base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/macros.h"
#include "base/memory.h"

struct map_entry {
    uint64_t hash; /* 0 marks a free entry */
    struct map_key key;
    int64_t value;
};

static uint64_t hash_key(const struct map_key *key)
{
    uint64_t hash = key->text ? hash_bytes(0, key->text, strlen(key->text)) : 0;
    for (size_t i = 0; i < LENGTH(key->numbers); i++)
        hash = hash_combine(hash + 1, (uint64_t)key->numbers[i]);
    return hash | 1;
}

static bool keys_equal(const struct map_key *a, const struct map_key *b)
{
    return !memcmp(a->numbers, b->numbers, sizeof a->numbers) &&
           (a->text && b->text ? !strcmp(a->text, b->text) : a->text == b->text);
}

static struct map_entry *find(const struct map *map, uint64_t hash, const struct map_key *key)
{
    for (size_t i = hash >> 1;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->hash || (entry->hash == hash && keys_equal(&entry->key, key)))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = NEW(struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].hash)
            *find(map, old.entries[i].hash, &old.entries[i].key) = old.entries[i];
    free(old.entries);
}

int64_t *map_at(struct map *map, struct map_key key)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(map);
    uint64_t hash = hash_key(&key);
    struct map_entry *entry = find(map, hash, &key);
    if (!entry->hash) {
        *entry = (struct map_entry){hash, key, NONE};
        entry->key.text = key.text ? memory_check(strdup(key.text)) : NULL;
        map->count++;
    }
    return &entry->value;
}

int64_t map_get(const struct map *map, struct map_key key)
{
    const struct map_entry *entry = map->capacity ? find(map, hash_key(&key), &key) : NULL;
    return entry && entry->hash ? entry->value : NONE;
}

void map_free(struct map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free((char *)map->entries[i].key.text);
    free(map->entries);
    *map = (struct map){0};
}
