#include "count/publish.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "count/areas.h"
#include "count/graph.h"
#include "count/records.h"
#include "count/store.h"
#include "count/x86/masks.h"
#include "segment/counts.h"

/* What the known edges leave over, and the edges that are not yet known. */
struct junction {
    int64_t surplus;
    uint32_t unknown, edges; /* their number, and their names combined by exclusive or */
};

/* For each block. Most run under one label only, and need no place in the index of records. */
static struct flow_through {
    struct junction in, out;
    int64_t count, taken, inserted;
    uint32_t first_label, first_record;
} * flows;

static struct {
    uint32_t life;
    struct index sets, labels, records;
    struct block *counts, *text; /* being filled */
    size_t text_used;
} written;
static int64_t due;

bool publish_start(void)
{
    written.life = *host->life;
    due = clock_now() + SECOND;
    return (flows = store_reserve(MOST_BLOCKS * sizeof *flows));
}

/* Block 0's way in stands for everywhere else. */
static struct junction *source_of(uint32_t id, enum edge edge)
{
    if (edge == EDGE_DOOR)
        return &flows[0].in;
    return edge == EDGE_BODY || edge == EDGE_LEAK_IN ? &flows[id].in : &flows[id].out;
}

static struct junction *end_of(uint32_t id, enum edge edge)
{
    const struct basic_block *block = &graph.blocks[id];
    if (edge == EDGE_BODY)
        return &flows[id].out;
    return &flows[edge == EDGE_DOOR    ? id
                  : edge == EDGE_NEXT  ? block->next
                  : edge == EDGE_TAKEN ? block->taken
                                       : 0]
                .in;
}

static void set_flow(uint32_t id, enum edge edge, int64_t amount)
{
    source_of(id, edge)->surplus -= amount;
    end_of(id, edge)->surplus += amount;
    if (edge == EDGE_BODY)
        flows[id].count = amount;
    if (edge == EDGE_TAKEN)
        flows[id].taken = amount;
    if (edge < EDGE_LEAK_IN)
        flows[id].inserted += amount * graph.blocks[id].costs[edge];
}

static void change_unknown(uint32_t id, enum edge edge, int change)
{
    struct junction *ends[] = {source_of(id, edge), end_of(id, edge)};
    for (size_t i = 0; i < LENGTH(ends); i++) {
        ends[i]->unknown += change;
        ends[i]->edges ^= id * EDGE_COUNT + edge;
    }
}

static int64_t take_news(struct bank *bank, uint32_t count_word)
{
    uint64_t value = LOAD(bank_count_words(bank)[count_word]),
             before = bank_published(bank)[count_word];
    if (value != before)
        bank_published(bank)[count_word] = value;
    return (int64_t)(value - before);
}

static void read_edges(struct bank *bank, uint32_t id)
{
    const struct basic_block *block = &graph.blocks[id];
    for (int edge = 0; edge < EDGE_COUNT; edge++) {
        int64_t stride = edge == EDGE_BODY && block->stride ? abs(block->stride) : 1;
        if (block->count_words[edge] == EDGE_DERIVED)
            change_unknown(id, edge, 1);
        else if (block->count_words[edge])
            set_flow(id, edge, take_news(bank, block->count_words[edge]) / stride);
    }
}

/* A leaf of the tree has one unknown edge, which must carry its surplus. */
static void solve_from(struct junction *leaf)
{
    while (leaf != &flows[0].in && leaf->unknown == 1) {
        uint32_t id = leaf->edges / EDGE_COUNT;
        enum edge edge = leaf->edges % EDGE_COUNT;
        bool leaves = source_of(id, edge) == leaf;
        set_flow(id, edge, leaves ? leaf->surplus : -leaf->surplus);
        change_unknown(id, edge, -1);
        leaf = leaves ? end_of(id, edge) : source_of(id, edge);
    }
}

static uint32_t copy_bytes(const struct basic_block *block)
{
    if (!written.text || written.text_used + block->length > RECORDS_SIZE) {
        written.text = host->allocate(host->segment, SHARE_work, BLOCK_TEXT, RECORDS_SIZE);
        written.text_used = sizeof *written.text;
    }
    if (!written.text)
        return 0;
    char *copy = (char *)written.text + written.text_used;
    written.text_used += block->length;
    return segment_offset(host->segment, memcpy(copy, graph.bytes + block->bytes, block->length));
}

static uint32_t add_record(const struct label *label, const struct basic_block *block)
{
    uint32_t bytes = copy_bytes(block);
    struct segment_count *record =
        bytes ? records_add(&written.counts, BLOCK_COUNTS, sizeof *record) : NULL;
    if (!record)
        return 0;
    *record = (struct segment_count){
        .code = records_code(&graph.routines[block->routine], block->address),
        .thread = label->thread ? label->thread : host->segment->header->main_thread,
        .sets = label->sets,
        .state = label->state,
        .bytes = bytes,
        .length = block->length,
        .is_amount = block->is_amount,
        .is_traced = graph.routines[block->routine].area->is_traced,
    };
    return segment_offset(host->segment, record);
}

/* Of the block that holds a sampled mask's instruction. */
static int64_t passes_of(uint32_t id)
{
    return mask_is_sampled(&graph.blocks[id]) ? flows[graph.blocks[id].next].count : 0;
}

static void add_flows(uint32_t id, struct segment_count *record)
{
    record->inserted += flows[id].inserted;
    if (mask_is_sampled(&graph.blocks[id])) {
        masks_estimate(&graph.blocks[id],
                       (struct mask_news){flows[id].count, flows[id].taken, passes_of(id)}, record);
    } else {
        record->count += flows[id].count;
        record->taken += flows[id].taken;
    }
}

static void write_block(const struct label *label, uint64_t label_number, uint32_t id)
{
    if (!flows[id].first_label)
        flows[id].first_label = (uint32_t)label_number;
    uint32_t *offset = !label_number ? NULL
                       : flows[id].first_label == label_number
                           ? &flows[id].first_record
                           : index_at(&written.records, label_number << 32 | id);
    if (!offset) {
        host->count_loss(LOSS_ESCAPE_ROOM);
    } else if (*offset || (*offset = add_record(label, &graph.blocks[id]))) {
        add_flows(id, segment_at(host->segment, *offset));
    }
}

static void publish_routine(struct bank *bank, uint64_t label_number, const struct routine *routine)
{
    EACH_BLOCK_OF (id, routine)
        memset(&flows[id], 0, offsetof(struct flow_through, first_label));
    EACH_BLOCK_OF (id, routine)
        read_edges(bank, id);
    if (!bank->is_wanted || area_is_ours(routine->area))
        return;
    EACH_BLOCK_OF (id, routine) {
        solve_from(&flows[id].in);
        solve_from(&flows[id].out);
    }
    EACH_BLOCK_OF (id, routine)
        if (flows[id].count || flows[id].taken || passes_of(id))
            write_block(&bank->label, label_number, id);
}

static bool can_publish(const struct bank *bank)
{
    return host->counts_blocks && !publish_is_of_another_life() && host->is_measured() &&
           bank->label.state != STATE_ABSENT;
}

/* A thread's offset is a multiple of the block size. */
static uint64_t number_of(const struct label *label)
{
    uint64_t sets =
        index_number(&written.sets, (uint64_t)label->sets.process << 32 | label->sets.thread);
    return sets ? index_number(&written.labels, sets << 32 | label->thread | label->state) : 0;
}

void publish_one_routine(struct bank *bank, uint32_t routine)
{
    if (can_publish(bank))
        publish_routine(bank, number_of(&bank->label), &graph.routines[routine]);
}

int64_t publish_runs_of(struct bank *bank, uint32_t routine, uintptr_t address)
{
    uint64_t label = can_publish(bank) ? number_of(&bank->label) : 0;
    int64_t runs = 0;
    if (!label || !routine)
        return 0;
    publish_routine(bank, label, &graph.routines[routine]);
    EACH_BLOCK_OF (id, &graph.routines[routine]) {
        const struct basic_block *block = &graph.blocks[id];
        uint32_t record = flows[id].first_label == label
                              ? flows[id].first_record
                              : index_get(&written.records, label << 32 | id);
        if (record && !block->is_amount && address - block->address < block->length)
            runs += ((const struct segment_count *)segment_at(host->segment, record))->count;
    }
    return runs;
}

void publish_bank(struct bank *bank)
{
    if (!can_publish(bank))
        return;
    uint64_t number = number_of(&bank->label);
    const uint64_t *count_words = bank_count_words(bank), *published = bank_published(bank);
    STORE(bank->is_dirty, false);
    for (uint32_t count_word = FIRST_COUNT_WORD; count_word < graph.count_word_count; count_word++)
        if (count_words[count_word] != published[count_word])
            publish_routine(bank, number, &graph.routines[graph.routine_of_count_word[count_word]]);
}

void publish_all(void)
{
    int64_t began = clock_now();
    for (struct guest *guest = guests_first(); guest; guest = guest->next)
        for (int i = 0; i < MOST_BANKS && guest->banks[i]; i++)
            if ((guest->banks[i] == LOAD(guest->bank) && !LOAD(guest->is_free)) ||
                LOAD(guest->banks[i]->is_dirty))
                publish_bank(guest->banks[i]);
    int64_t now = clock_now();
    STORE(due, now + MAX(SECOND, 50 * (now - began)));
}

void publish_if_due(void)
{
    if (clock_now() < LOAD(due))
        return;
    system_lock();
    if (clock_now() >= due)
        publish_all();
    system_unlock();
}

bool publish_is_of_another_life(void)
{
    return written.life != LOAD(*host->life);
}

void publish_begin_life(void)
{
    for (uint32_t id = 0; written.labels.count && id < graph.block_count; id++)
        if (flows[id].first_label)
            flows[id].first_label = flows[id].first_record = 0;
    index_clear(&written.sets);
    index_clear(&written.labels);
    index_clear(&written.records);
    written = (__typeof__(written)){.life = *host->life};
    for (struct guest *guest = guests_first(); guest; guest = guest->next)
        for (int i = 0; i < MOST_BANKS && guest->banks[i]; i++)
            bank_clear(guest->banks[i]);
    if (host->is_measured())
        areas_find_modules_again();
}
