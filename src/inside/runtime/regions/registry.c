#include "runtime/regions/registry.h"

#include <sched.h>
#include <string.h>

#include "base/pages.h"

#define FIRST_LINK_BITS 8
#define MOST_SETS 1000000

/* How many regions may have been opened after one that ends out of turn. */
#define DEEPEST_OVERLAP 256

/* What belongs to the present segment. `links` maps two offsets to a third. */
static struct {
    struct link {
        uint64_t key;
        uint32_t value;
    } * links;
    unsigned link_bits;
    size_t link_count, set_count;
    struct block *open_blocks[BLOCK_KIND_COUNT];
    char *text;
    size_t text_left;
} records;

static int lock;
static THREAD_LOCAL unsigned lock_depth;

void regions_lock(void)
{
    if (!lock_depth++)
        while (!COMPARE_EXCHANGE(lock, 0, 1))
            sched_yield();
}

void regions_unlock(void)
{
    if (!--lock_depth)
        STORE(lock, 0);
}

void regions_forget(void)
{
    lock = lock_depth > 0;
    memset(&records, 0, sizeof records);
}

static void *reserve(enum block_kind kind, size_t size)
{
    return segment_reserve(&process.segment, SHARE_regions, &records.open_blocks[kind], kind, size,
                           0);
}

static uint32_t commit(enum block_kind kind, const void *record)
{
    block_commit(records.open_blocks[kind]);
    return segment_offset(&process.segment, record);
}

static uint32_t store_text(const char *text, size_t length)
{
    if (records.text_left < length) {
        struct block *block =
            segment_allocate(&process.segment, SHARE_regions, BLOCK_TEXT, sizeof *block + length);
        if (!block)
            return 0;
        records.text = (char *)(block + 1);
        records.text_left = block->length * BLOCK_SIZE - sizeof *block;
    }
    uint32_t offset = segment_offset(&process.segment, records.text);
    records.text = mempcpy(records.text, text, length);
    records.text_left -= length;
    return offset;
}

static struct segment_region *add_record(const struct eaves_region *region)
{
    uint32_t name = store_text(region->name, region->length);
    struct segment_region *record = name ? reserve(BLOCK_REGIONS, sizeof *record) : NULL;
    if (record) {
        *record = (struct segment_region){.name = name,
                                          .name_length = (uint16_t)region->length,
                                          .is_internal = region->is_internal};
        commit(BLOCK_REGIONS, record);
    }
    return record;
}

struct segment_region *region_record_slowly(struct eaves_region *region)
{
    KEEP_ERRNO;
    regions_lock();
    if (region->life != process.life) {
        region->record = process.active && !region->is_global && !region->is_excluded
                             ? add_record(region)
                             : NULL;
        region->depth = 0;
        region->last_step = region->totals_seen = 0;
        STORE(region->life, process.life);
    }
    regions_unlock();
    return region->record;
}

static struct link *place_of(struct link *links, unsigned bits, uint64_t key)
{
    for (size_t i = hash_word(key) >> (64 - bits);; i++) {
        struct link *link = &links[i & (((size_t)1 << bits) - 1)];
        if (!link->key || link->key == key)
            return link;
    }
}

static bool grow_links(void)
{
    KEEP_ERRNO;
    unsigned bits = records.links ? records.link_bits + 1 : FIRST_LINK_BITS;
    struct link *links = pages_new(sizeof *links << bits);
    if (!links)
        return false;
    for (size_t i = 0; records.links && i < (size_t)1 << records.link_bits; i++)
        if (records.links[i].key)
            *place_of(links, bits, records.links[i].key) = records.links[i];
    if (records.links)
        pages_free(records.links, sizeof *links << records.link_bits);
    records.links = links;
    records.link_bits = bits;
    return true;
}

/* With the lock held. Offsets are unique across kinds of record, so one map serves all pairs. */
static uint32_t *link_between(uint32_t first, uint32_t second)
{
    if ((!records.links || 4 * records.link_count >= (size_t)3 << records.link_bits) &&
        !grow_links())
        return NULL;
    uint64_t key = (uint64_t)first << 32 | second;
    struct link *link = place_of(records.links, records.link_bits, key);
    records.link_count += !link->key;
    link->key = key;
    return &link->value;
}

/* The record that two offsets lead to. A new one starts with those two. 0 if no room. */
static uint32_t record_of_pair(enum block_kind kind, size_t size, uint32_t first, uint32_t second)
{
    regions_lock();
    uint32_t *link = link_between(first, second);
    if (link && !*link && (kind != BLOCK_SETS || records.set_count++ < MOST_SETS)) {
        KEEP_ERRNO;
        uint32_t *record = reserve(kind, size);
        if (record) {
            record[0] = first;
            record[1] = second;
            *link = commit(kind, record);
        }
    }
    uint32_t offset = link ? *link : 0;
    regions_unlock();
    return offset;
}

struct segment_visits *region_visits(struct thread *thread, struct eaves_region *region)
{
    uint32_t id = segment_offset(&process.segment, region->record);
    struct segment_visits **recent =
        &thread->recent_visits[(hash_word(id) >> 32) % LENGTH(thread->recent_visits)];
    if (UNLIKELY(!*recent || (*recent)->region != id)) {
        uint32_t offset = record_of_pair(BLOCK_VISITS, sizeof **recent,
                                         segment_offset(&process.segment, thread->record), id);
        *recent = offset ? segment_at(&process.segment, offset) : NULL;
    }
    return *recent;
}

struct segment_visits *region_visits_if_any(struct thread *thread,
                                            const struct segment_region *region)
{
    uint64_t key = (uint64_t)segment_offset(&process.segment, thread->record) << 32 |
                   segment_offset(&process.segment, region);
    regions_lock();
    uint32_t offset = records.links ? place_of(records.links, records.link_bits, key)->value : 0;
    regions_unlock();
    return offset ? segment_at(&process.segment, offset) : NULL;
}

struct segment_credit *region_credit(struct thread *thread, uint32_t set)
{
    uint32_t offset = record_of_pair(BLOCK_CREDITS, sizeof(struct segment_credit),
                                     segment_offset(&process.segment, thread->record), set);
    return offset ? segment_at(&process.segment, offset) : NULL;
}

/* Sets */

static uint32_t add_to_set(uint32_t set, uint32_t region)
{
    uint32_t resets = ((struct segment_region *)segment_at(&process.segment, region))->resets;
    resets = MIN(resets, MOST_KEYED_RESETS);
    regions_lock();
    uint32_t *link = link_between(set, region);
    if (link && *link &&
        ((struct segment_set *)segment_at(&process.segment, *link))->resets != resets)
        *link = 0;
    uint32_t larger = record_of_pair(BLOCK_SETS, sizeof(struct segment_set), set, region);
    if (larger)
        ((struct segment_set *)segment_at(&process.segment, larger))->resets = resets;
    regions_unlock();
    if (!larger)
        process_count_loss(LOSS_REGION_SET);
    return larger ? larger : set;
}

uint32_t set_with_slowly(uint32_t set, struct eaves_region *region)
{
    uint32_t larger = add_to_set(set, segment_offset(&process.segment, region->record));
    if (larger != set)
        STORE(region->last_step, (uint64_t)set << 32 | larger);
    return larger;
}

/* Takes regions off until `region` or the root is reached, and puts the others back on. */
static uint32_t rebuild(uint32_t set, uint32_t region, const enum region_set *new_root)
{
    uint32_t lifted[DEEPEST_OVERLAP], at = set;
    size_t count = 0;
    bool found = false;
    while (!found && at >= REGION_SET_COUNT) {
        const struct segment_set *node = segment_at(&process.segment, at);
        found = node->region == region;
        if (!found && count++ < DEEPEST_OVERLAP)
            lifted[count - 1] = node->region;
        at = node->parent;
    }
    if (!found && !new_root)
        return set;
    at = new_root ? *new_root : at;
    if (count > DEEPEST_OVERLAP) {
        process_count_loss(LOSS_REGION_SET);
        return at;
    }
    while (count)
        at = add_to_set(at, lifted[--count]);
    return at;
}

uint32_t set_without_slowly(uint32_t set, uint32_t region)
{
    return rebuild(set, region, NULL);
}

uint32_t set_rerooted(uint32_t set, enum region_set root)
{
    return rebuild(set, 0, &root);
}
