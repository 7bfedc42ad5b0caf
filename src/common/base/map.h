/* A hash map from a tuple of integers, with optional text, to an index. It copies its keys, starts
 * zeroed, is not thread-safe, and allocates as base/memory.h does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The value of a key that was just added; also "no row" and "not measured" in a result. */
#define NONE INT64_C(-1)

struct map_key {
    int64_t numbers[6];
    const char *text;
};

#define KEY(...) ((struct map_key){.numbers = {__VA_ARGS__}})
#define TEXT_KEY(string, ...) ((struct map_key){.numbers = {__VA_ARGS__}, .text = (string)})

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* The place of the key's value, which is NONE for a new key. Valid until the next map_at. */
int64_t *map_at(struct map *map, struct map_key key);

/* The value, or NONE. It adds nothing. */
int64_t map_get(const struct map *map, struct map_key key);

void map_free(struct map *map);

/* The item of a list that the map has under that key. If there is none, the last argument is added
 * as one; only then is it evaluated, and it must not use the map or the list. */
#define LIST_AT(list, map, key, ...)                      \
    ({                                                    \
        int64_t *place_ = map_at(map, key);               \
        if (*place_ == NONE || !(list).items) {           \
            __typeof__(*(list).items) new_ = __VA_ARGS__; \
            *place_ = (int64_t)(list).count;              \
            *LIST_ADD(list) = new_;                       \
        }                                                 \
        &(list).items[*place_];                           \
    })
