/* Finds the cache lines that two threads keep writing at the same time, each its own bytes. */
#include <stdlib.h>

#include "isa/operands.h"
#include "merge/fold.h"
#include "sources/sharing/records.h"
#include "sources/sharing/sharing.h"

#define LINE_SIZE 64
#define FEWEST_SNAPSHOTS 3 /* of a thread on one line; one that streams past has one */
#define LONGEST_FUNCTION (1 << 20)

/* One thread's stores to one line. */
struct writer {
    uint64_t line, bytes; /* the latter has a bit for each */
    uint32_t thread, first_age, last_age, snapshots;
    bool is_sharing;
};

struct hit {
    int64_t writer;
    const struct snapshot *snapshot;
    uint64_t address;
    double time;
};

struct search {
    LIST(struct writer) writers;
    LIST(struct hit) hits;
    struct map places;
};

static const struct segment_tally *tally_of(const struct fold *fold,
                                            const struct snapshot *snapshot)
{
    return segment_reader_get(fold->reader, BLOCK_TALLIES, snapshot->tally);
}

/* NULL unless the path's innermost frame is the sampled instruction itself. */
static const struct code *code_of(const struct fold *fold, const struct snapshot *snapshot)
{
    const struct segment_tally *tally = tally_of(fold, snapshot);
    const struct segment_frame *frame =
        tally ? segment_reader_get(fold->reader, BLOCK_FRAMES, tally->frame) : NULL;
    return frame && frame->code.module && (snapshot->pc - frame->code.address) % 4096 == 0
               ? &frame->code
               : NULL;
}

static struct near_stores find_stores(struct fold *fold, struct location place)
{
    const struct binary *binary = catalogue_binary(fold->catalogue, place.module);
    size_t size = 0, offset = place.address - place.function_start;
    const uint8_t *code = binary && binary_is_x86_64(binary)
                              ? binary_bytes(binary, place.function_start, &size)
                              : NULL;
    return offset < MIN(size, LONGEST_FUNCTION) ? stores_near(code, size, offset)
                                                : (struct near_stores){0};
}

static uint64_t address_of(const struct near_store *store, const struct snapshot *snapshot)
{
    return (store->is_relative ? snapshot->pc : 0) + (uint64_t)store->displacement +
           (store->base == NO_REGISTER ? 0 : snapshot->registers[store->base]) +
           (store->index == NO_REGISTER ? 0 : snapshot->registers[store->index] * store->scale);
}

static void add_store(struct search *search, uint32_t thread, struct hit hit, unsigned size)
{
    uint64_t line = hit.address / LINE_SIZE;
    struct writer *writer = LIST_AT(search->writers, &search->places, KEY((int64_t)line, thread),
                                    {line, .thread = thread, .first_age = hit.snapshot->age});
    writer->bytes |= (size < LINE_SIZE ? (UINT64_C(1) << size) - 1 : UINT64_MAX)
                     << hit.address % LINE_SIZE;
    writer->snapshots += !writer->snapshots || writer->last_age != hit.snapshot->age;
    writer->last_age = hit.snapshot->age;
    hit.writer = writer - search->writers.items;
    *LIST_ADD(search->hits) = hit;
}

static double computing_time(const struct fold *fold, uint32_t thread)
{
    double time = 0;
    LIST_EACH (record, fold->reader->records[BLOCK_TALLIES]) {
        const struct segment_tally *tally = fold_at(fold, *record);
        if (record->thread == thread && state_is_useful(tally->state) &&
            tally->cause == CAUSE_COMPUTING)
            time += (double)tally->cpu;
    }
    return time;
}

static void add_thread(struct fold *fold, struct known_stores *known, struct search *search,
                       struct segment_record record)
{
    const struct segment_snapshots *snapshots = fold_at(fold, record);
    double each = computing_time(fold, record.thread) / MAX(snapshots->count, 1);
    for (const struct snapshot *snapshot = snapshots->of;
         snapshot < snapshots->of + snapshots->count; snapshot++) {
        const struct code *code = code_of(fold, snapshot);
        if (!code)
            continue;
        struct location place = fold_location(fold, code);
        struct near_stores stores =
            *LIST_AT(known->list, &known->places, KEY(place.module, (int64_t)place.address),
                     find_stores(fold, place));
        for (size_t i = 0; i < stores.count; i++)
            add_store(search, record.thread,
                      (struct hit){NONE, snapshot, address_of(&stores.of[i], snapshot), each},
                      stores.of[i].size);
    }
}

static bool share_falsely(const struct writer *a, const struct writer *b)
{
    return !(a->bytes & b->bytes) &&
           MAX(a->first_age, b->first_age) < MIN(a->last_age, b->last_age);
}

static void mark_sharing(struct search *search)
{
    LIST(struct writer *) steady = {0};
    LIST_EACH (writer, search->writers)
        if (writer->snapshots >= FEWEST_SNAPSHOTS)
            *LIST_ADD(steady) = writer;
    LIST_EACH (one, steady)
        LIST_EACH (other, steady)
            (*one)->is_sharing |= (*one)->line == (*other)->line && share_falsely(*one, *other);
    free(steady.items);
}

static void add_row(struct fold *fold, struct map *rows, const struct hit *hit, uint32_t thread)
{
    const struct segment_tally *tally = tally_of(fold, hit->snapshot);
    struct location place = fold_location(fold, code_of(fold, hit->snapshot));
    uint64_t in_module = hit->address - (hit->snapshot->pc - place.address);
    struct result_shared_line key = {
        fold_thread_id(fold, thread), fold_tally_context(fold, tally),
        fold_region_set(fold, tally->sets),
        .variable = in_module > UINT32_MAX
                        ? NONE
                        : catalogue_variable(fold->catalogue, place.module, in_module)};
    struct result_shared_line *row =
        LIST_AT(fold->result->shared_lines, rows,
                KEY(key.thread, key.context, key.region_set, key.variable), key);
    row->time = count_add(row->time, (int64_t)MIN(hit->time, 0x1p58), 1);
    row->samples++;
}

void fold_shared_lines(struct fold *fold, void *known_stores)
{
    if (fold->wants_only_times || fold_count(fold, BLOCK_SNAPSHOTS) < 2)
        return;
    struct search search = {0};
    struct map rows = {0};
    LIST_EACH (record, fold->reader->records[BLOCK_SNAPSHOTS])
        add_thread(fold, known_stores, &search, *record);
    mark_sharing(&search);
    const struct snapshot *last = NULL;
    LIST_EACH (hit, search.hits) {
        const struct writer *writer = &search.writers.items[hit->writer];
        if (writer->is_sharing && hit->snapshot != last) {
            add_row(fold, &rows, hit, writer->thread);
            last = hit->snapshot;
        }
    }
    map_free(&rows);
    map_free(&search.places);
    free(search.writers.items);
    free(search.hits.items);
}

void review_shared_lines(const struct review *review, void *known_stores)
{
    (void)review;
    struct known_stores *known = known_stores;
    free(known->list.items);
    map_free(&known->places);
}
