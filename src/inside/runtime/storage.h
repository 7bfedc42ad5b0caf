/* A thread's own records in the segment, and maps that find them again. No lock and no malloc.
 * For that thread only, and not for a signal handler that has interrupted one of these. Keeps
 * errno. An offset of 0, or NULL, means that there is no room. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/hash.h"
#include "base/macros.h"
#include "runtime/process.h"

/* From a key that is not 0, and a context, to an offset. Starts zeroed. */
struct record_map {
    struct record_map_entry {
        uintptr_t key;
        uint32_t context, offset;
    } * entries;
    uint32_t bits, count;
};

/* A context that is no record's offset, and belongs to one kind of record. */
#define CONTEXT_OF(kind, number) ((uint32_t)SEGMENT_MAX_SIZE + ((kind) << 16) + (number))

struct storage {
    uint32_t owner; /* the thread's record */
    struct record_map records;
    struct block *open_blocks[BLOCK_KIND_COUNT];
    char *bytes;
    size_t bytes_left;
};

static inline struct record_map_entry *record_map_place(const struct record_map *map, uintptr_t key,
                                                        uint32_t context)
{
    for (uint32_t i = (uint32_t)(hash_word(key ^ (uint64_t)context << 24) >> (64 - map->bits));;
         i++) {
        struct record_map_entry *entry = &map->entries[i & ((1U << map->bits) - 1)];
        if ((entry->key == key && entry->context == context) || !entry->key)
            return entry;
    }
}

static inline void *record_map_get(const struct record_map *map, uintptr_t key, uint32_t context)
{
    uint32_t offset = LIKELY(map->entries) ? record_map_place(map, key, context)->offset : 0;
    return LIKELY(offset) ? segment_at(&process.segment, offset) : NULL;
}

bool record_map_put(struct record_map *map, uintptr_t key, uint32_t context, const void *record);
void record_map_clear(struct record_map *map);

/* Copies a record into the segment, and enters it in `records`. */
void *storage_add(struct storage *storage, enum share share, enum block_kind kind,
                  const void *record, size_t size, uintptr_t key, uint32_t context);

/* Zeroed rows of words; 0 in a run without events. */
uint32_t storage_rows(struct storage *storage, enum share share, size_t rows);

struct segment_text storage_text(struct storage *storage, enum share share, const char *text);
