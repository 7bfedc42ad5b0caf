#include "sources/gpu/probe/records.h"

#include <string.h>

#include "base/hash.h"
#include "base/pages.h"

#define SLOT_BITS 17
#define MOST_RECORDS (1U << (SLOT_BITS - 1))
#define SPARE_RECORDS 1024
#define LONGEST_NAME 4000
#define TEXT_SIZE (16 * BLOCK_SIZE)
#define MOST_TEXT ((size_t)4 << 20)

/* Of records that start with their key. */
struct keyed_records {
    enum block_kind kind;
    size_t key_size, record_size;
    uint32_t *slots, *in_order;
    uint32_t count;
    struct block *open;
};

#define KEYED_RECORDS(kind, type, first_value)                         \
    {                                                                  \
        kind, offsetof(type, first_value), .record_size = sizeof(type) \
    }
static struct keyed_records times = KEYED_RECORDS(BLOCK_GPU_TIMES, struct segment_gpu_time, own);
static struct keyed_records operations =
    KEYED_RECORDS(BLOCK_GPU_OPERATIONS, struct segment_gpu_operation, count);
static struct keyed_records counts =
    KEYED_RECORDS(BLOCK_GPU_COUNTS, struct segment_gpu_count, calls);

static struct {
    uint32_t *slots;
    uint32_t count;
    struct block *open;
    size_t used, total;
    uint32_t recent[256]; /* by the address of the text */
} names;

bool gpu_records_start(void)
{
    uint32_t **arrays[] = {&times.slots, &times.in_order, &operations.slots, &counts.slots,
                           &names.slots};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        if (!(*arrays[i] = pages_new(sizeof(uint32_t) << SLOT_BITS)))
            return false;
    return true;
}

static void *at(uint32_t offset)
{
    return segment_at(&process.segment, offset);
}

static ALWAYS_INLINE void *find(struct keyed_records *records, uint64_t first, uint64_t second,
                                uint32_t most)
{
    uint64_t key[] = {first, second};
    size_t place = hash_word(hash_combine(second, hash_word(first))) >> (64 - SLOT_BITS);
    for (; records->slots[place]; place = (place + 1) % (1U << SLOT_BITS)) {
        uint64_t own[2];
        memcpy(own, at(records->slots[place]), sizeof own);
        if (own[0] == first && (records->key_size == sizeof first || own[1] == second))
            return at(records->slots[place]);
    }
    void *record = records->count < most
                       ? segment_reserve(&process.segment, SHARE_gpu, &records->open, records->kind,
                                         records->record_size, 0)
                       : NULL;
    if (!record) {
        process_count_loss(LOSS_GPU_ROOM);
        return NULL;
    }
    records->slots[place] =
        segment_offset(&process.segment, memcpy(record, key, records->key_size));
    if (records->in_order)
        records->in_order[records->count] = records->slots[place];
    records->count++;
    block_commit(records->open);
    return record;
}

/* Two fields of a key, as they lie in memory. */
static uint64_t pair(uint64_t first, uint64_t second)
{
    return first | second << 32;
}

struct segment_gpu_time *gpu_time_record(const struct segment_gpu *gpu, uint32_t set)
{
    return find(&times, pair(segment_offset(&process.segment, gpu), set), 0, MOST_RECORDS);
}

struct segment_gpu_operation *gpu_operation_record(const struct segment_gpu *gpu,
                                                   enum operation_kind kind, uint32_t name,
                                                   uint32_t call)
{
    uint64_t first = pair(segment_offset(&process.segment, gpu), kind);
    void *record = find(&operations, first, pair(name, call), MOST_RECORDS - SPARE_RECORDS);
    return record ? record : find(&operations, first, 0, MOST_RECORDS);
}

struct segment_gpu_count *gpu_count_record(struct segment_gpu_count key)
{
    return find(&counts, pair(key.region, key.name), pair(key.interface, key.number),
                MOST_RECORDS / 8);
}

static bool set_has(uint32_t set, uint32_t region)
{
    while (set >= REGION_SET_COUNT) {
        const struct segment_set *node = at(set);
        if (node->region == region)
            return true;
        set = node->parent;
    }
    return region == REGION_SET_GLOBAL && (set == region || !process.segment.header->global_begin);
}

struct gpu_use gpu_use_in(const struct segment_gpu *gpu, uint32_t region)
{
    struct gpu_use use = {.identity = gpu->identity};
    for (uint32_t i = 0; i < times.count; i++) {
        const struct segment_gpu_time *record = at(times.in_order[i]);
        if (at(record->gpu) != gpu || !set_has(record->set, region))
            continue;
        for (int state = 0; state < DEVICE_STATE_COUNT; state++) {
            use.own[state] += record->own[state];
            use.first[state] += record->first[state];
        }
    }
    return use;
}

static uint32_t copy_name(const char *text, size_t length)
{
    if (!names.open || names.used + length + 1 > TEXT_SIZE) {
        bool has_room = (names.total += TEXT_SIZE) <= MOST_TEXT;
        names.open =
            has_room ? segment_allocate(&process.segment, SHARE_gpu, BLOCK_TEXT, TEXT_SIZE) : NULL;
        names.used = sizeof *names.open;
    }
    if (!names.open || names.count == MOST_RECORDS) {
        process_count_loss(LOSS_GPU_ROOM);
        return 0;
    }
    names.count++;
    names.used += length + 1;
    return segment_offset(&process.segment,
                          memcpy((char *)names.open + names.used - length - 1, text, length));
}

static uint32_t intern(const char *text)
{
    size_t length = strnlen(text, LONGEST_NAME);
    size_t place = hash_word(hash_bytes(0, text, length)) >> (64 - SLOT_BITS);
    while (names.slots[place] && strncmp(at(names.slots[place]), text, LONGEST_NAME) != 0)
        place = (place + 1) % (1U << SLOT_BITS);
    return names.slots[place] ? names.slots[place] : (names.slots[place] = copy_name(text, length));
}

uint32_t gpu_name_record(const char *text)
{
    uint32_t *recent = &names.recent[hash_word((uintptr_t)text) >> 56];
    if (!*recent || strncmp(at(*recent), text, LONGEST_NAME) != 0)
        *recent = intern(text);
    return *recent;
}
