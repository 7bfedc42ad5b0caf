#include "runtime/storage.h"

#include <string.h>

#include "base/pages.h"
#include "runtime/guest.h"

#define FIRST_BITS 8

static bool grow(struct record_map *map)
{
    KEEP_ERRNO;
    uint32_t bits = map->entries ? map->bits + 1 : FIRST_BITS;
    struct record_map larger = {pages_new(sizeof *map->entries << bits), bits, map->count};
    if (!larger.entries)
        return false;
    for (size_t i = 0; map->entries && i < (size_t)1 << map->bits; i++) {
        const struct record_map_entry *entry = &map->entries[i];
        if (entry->key)
            *record_map_place(&larger, entry->key, entry->context) = *entry;
    }
    record_map_clear(map);
    *map = larger;
    return true;
}

bool record_map_put(struct record_map *map, uintptr_t key, uint32_t context, const void *record)
{
    if ((!map->entries || map->count >= 1U << (map->bits - 2)) && !grow(map))
        return false;
    struct record_map_entry *entry = record_map_place(map, key, context);
    map->count += !entry->key;
    *entry = (struct record_map_entry){key, context, segment_offset(&process.segment, record)};
    return true;
}

void record_map_clear(struct record_map *map)
{
    if (map->entries)
        pages_free(map->entries, sizeof *map->entries << map->bits);
    *map = (struct record_map){0};
}

void *storage_add(struct storage *storage, enum share share, enum block_kind kind,
                  const void *record, size_t size, uintptr_t key, uint32_t context)
{
    KEEP_ERRNO;
    struct block **block = &storage->open_blocks[kind];
    void *copy = segment_reserve(&process.segment, share, block, kind, size, storage->owner);
    if (!copy || !record_map_put(&storage->records, key, context, copy))
        return NULL;
    memcpy(copy, record, size);
    block_commit(*block);
    return copy;
}

static uint32_t take_bytes(struct storage *storage, enum share share, size_t size)
{
    KEEP_ERRNO;
    size = roundup(size, sizeof(uint64_t));
    if (segment_is_full(&process.segment, share))
        return 0;
    if (storage->bytes_left < size) {
        struct block *block =
            segment_allocate(&process.segment, share, BLOCK_TEXT, sizeof *block + size);
        if (!block)
            return 0;
        storage->bytes = (char *)(block + 1);
        storage->bytes_left = block->length * BLOCK_SIZE - sizeof *block;
    }
    storage->bytes += size;
    storage->bytes_left -= size;
    return segment_offset(&process.segment, storage->bytes - size);
}

uint32_t storage_rows(struct storage *storage, enum share share, size_t rows)
{
    size_t size = rows * process.segment.header->event_words * sizeof(uint64_t);
    return size ? take_bytes(storage, share, size) : 0;
}

struct segment_text storage_text(struct storage *storage, enum share share, const char *text)
{
    uint32_t length = (uint32_t)strnlen(text, UINT16_MAX);
    uint32_t offset = length ? take_bytes(storage, share, length) : 0;
    if (!offset)
        return (struct segment_text){0, 0};
    memcpy(segment_at(&process.segment, offset), text, length);
    return (struct segment_text){offset, length};
}
