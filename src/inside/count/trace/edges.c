#include "count/trace/edges.h"

#include <string.h>

#include "base/hash.h"
#include "count/records.h"
#include "count/store.h"
#include "isa/dataflow.h"

#define TABLE_BITS 20
#define MOST_EDGES (1U << (TABLE_BITS - 1))

static uint32_t *table; /* of records */
static uint32_t edge_count;

bool edges_start(void)
{
    return (table = store_reserve(sizeof *table << TABLE_BITS));
}

/* A struct edge_key as two words. Put together in memory, it would stall each look-up. */
struct key {
    uint64_t ends, rest;
};

static ALWAYS_INLINE struct key key_of(uint64_t source, uint64_t sink, uint64_t loop, uint64_t kind,
                                       uint64_t via, uint64_t is_carried)
{
    return (struct key){source | sink << 32, loop | kind << 32 | via << 40 | is_carried << 48};
}

static struct segment_edge *add(struct level *level, uint32_t *slot, struct key key)
{
    static struct block *open;
    struct segment_edge *edge =
        edge_count < MOST_EDGES ? records_add(&open, BLOCK_EDGES, sizeof *edge) : NULL;
    if (!edge) {
        level->traits |= TRAIT(UNFOLLOWED);
        return NULL;
    }
    edge_count++;
    memcpy(&edge->key, &key, sizeof key);
    *slot = records_offset(edge);
    return edge;
}

static ALWAYS_INLINE struct segment_edge *find(struct level *level, struct key key)
{
    size_t place = hash_word(key.ends + hash_word(key.rest) / 256) >> (64 - TABLE_BITS);
    for (; table[place]; place = (place + 1) % (1U << TABLE_BITS)) {
        struct segment_edge *edge = segment_at(host->segment, table[place]);
        struct key own;
        memcpy(&own, &edge->key, sizeof own);
        if (own.ends == key.ends && own.rest == key.rest)
            return edge;
    }
    return add(level, &table[place], key);
}

static void note_address(struct segment_edge *edge, const struct level *level,
                         const struct use *use)
{
    bool is_same_visit = edge->visit == level->visit, differs = edge->first_address != use->address;
    edge->off_stack |= !use->is_on_stack;
    edge->moves |= is_same_visit && differs;
    if (is_same_visit && edge->trip_start == level->trip_start)
        return;
    /* The trip before may have been seen only in part, and so have made only some edges. */
    if (is_same_visit && (level->is_whole || edge->trip_start > level->trip_starts[1] ||
                          level->trips > FAR_DISTANCE)) {
        edge->shifts |= differs;
        edge->recurs |= !differs;
    }
    edge->visit = level->visit;
    edge->trip_start = level->trip_start;
    edge->first_address = use->address;
}

void edges_add(struct level *level, enum edge_kind kind, struct origin source,
               const struct use *use)
{
    bool is_carried = source.time < level->trip_start;
    struct segment_edge *edge =
        find(level, key_of(source.step, use->step, level->record, kind, use->via, is_carried));
    if (edge && use->via == VIA_MEMORY)
        note_address(edge, level, use);
    if (edge && is_carried && edge->moves && (kind != EDGE_REUSE || edge->off_stack))
        level->loop->is_tied = true;
    if (!edge || !is_carried || !source.step)
        return;
    uint16_t distance = (uint16_t)level_distance(level, source.time);
    edge->least_distance = edge->least_distance ? MIN(edge->least_distance, distance) : distance;
    edge->most_distance = MAX(edge->most_distance, distance);
}

void edges_note(struct level *level, enum edge_kind kind, uint32_t source, uint32_t sink,
                bool is_carried)
{
    find(level, key_of(source, sink, level->record, kind, 0, is_carried));
}
