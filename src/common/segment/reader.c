#include "segment/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "segment/record_kind.h"

static const struct record_kind *const kinds[BLOCK_KIND_COUNT] = {
#define RECORD(name) [BLOCK_##name] = &record_kind_##name,
#include "model/ids.def"
};

static void index_block(struct segment_reader *reader, const struct block *block, size_t start)
{
    const struct record_kind *kind = kinds[block->kind];
    size_t end = start + block->length * BLOCK_SIZE;
    bool whole = kind->is_whole_block;
    if (kind->has_owner && segment_reader_index(reader, BLOCK_THREAD, block->thread) < 0)
        return;
    size_t offset = whole ? start : start + sizeof *block;
    for (uint32_t left = whole ? !!block->count : block->count; left && offset + kind->size <= end;
         left--, offset += kind->size)
        if (!kind->check || kind->check(reader->image + offset, (uint32_t)offset))
            *LIST_ADD(reader->records[block->kind]) = (struct segment_record){
                (uint32_t)offset, whole && !kind->has_owner ? 0 : block->thread};
}

static bool check_header(struct segment_header *header)
{
    header->name[sizeof header->name - 1] = '\0';
    header->count_plan.region[LONGEST_COUNTED_REGION] = '\0';
    return header->magic == SEGMENT_MAGIC && header->version == SEGMENT_VERSION &&
           header->ending < ENDING_COUNT && header->world_size >= 0 && header->rank >= 0 &&
           header->rank <= header->world_size && is_duration(header->loading_cpu) &&
           is_duration(header->process_cpu) && is_duration(header->start.monotonic) &&
           header->start.real >= 0 && header->event_words <= MOST_WORDS;
}

bool segment_reader_open(struct segment_reader *reader, unsigned char *image, size_t size)
{
    *reader = (struct segment_reader){.image = image, .size = size, .header = (void *)image};
    if (size < BLOCK_SIZE || size > SEGMENT_MAX_SIZE || !check_header((void *)image))
        return false;
    for (size_t offset = BLOCK_SIZE; offset + BLOCK_SIZE <= size;) {
        const struct block *block = (const void *)(image + offset);
        size_t length = block->length * BLOCK_SIZE;
        bool valid = block->kind != BLOCK_UNUSED && block->kind < BLOCK_KIND_COUNT && length &&
                     offset + length <= size;
        if (valid)
            index_block(reader, block, offset);
        offset += valid ? length : BLOCK_SIZE;
    }
    return true;
}

void segment_reader_free(struct segment_reader *reader)
{
    for (int kind = 0; kind < BLOCK_KIND_COUNT; kind++)
        free(reader->records[kind].items);
}

static int compare_offsets(const void *key, const void *record)
{
    return COMPARE(*(const uint32_t *)key, ((const struct segment_record *)record)->offset);
}

long segment_reader_index(const struct segment_reader *reader, enum block_kind kind,
                          uint32_t offset)
{
    const struct segment_record *records = reader->records[kind].items;
    const struct segment_record *found =
        records ? bsearch(&offset, records, reader->records[kind].count, sizeof *records,
                          compare_offsets)
                : NULL;
    return found ? found - records : -1;
}

const void *segment_reader_get(const struct segment_reader *reader, enum block_kind kind,
                               uint32_t offset)
{
    return segment_reader_index(reader, kind, offset) < 0 ? NULL : reader->image + offset;
}

unsigned char *segment_image_new(size_t size)
{
    size = roundup(size + 1, 64);
    return memset(memory_check(aligned_alloc(64, size)), 0, size);
}
