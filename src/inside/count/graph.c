#include "count/graph.h"

#include "count/area.h"
#include "count/store.h"

#define MOST_BYTES (1U << 26)

struct graph graph;
static struct index blocks_by_address, routines_by_address;

bool graph_start(void)
{
    graph = (struct graph){
        .blocks = store_reserve(MOST_BLOCKS * sizeof *graph.blocks),
        .routines = store_reserve(MOST_BLOCKS * sizeof *graph.routines),
        .exits = store_reserve(MOST_BLOCKS * sizeof *graph.exits),
        .routine_of_count_word =
            store_reserve(MOST_COUNT_WORDS * sizeof *graph.routine_of_count_word),
        .bytes = store_reserve(MOST_BYTES),
        .block_count = 1,
        .routine_count = 1,
        .count_word_count = FIRST_COUNT_WORD,
    };
    if (!graph.blocks || !graph.routines || !graph.exits || !graph.routine_of_count_word ||
        !graph.bytes)
        return false;
    graph_add_exit((struct exit){.kind = EXIT_CHECK_IN});
    for (int table = 0; table < TABLE_COUNT; table++)
        graph_add_exit((struct exit){.kind = EXIT_MISS, .table = table});
    return true;
}

bool graph_has_room(void)
{
    uint32_t most = MAX(graph.block_count, MAX(graph.exit_count, graph.count_word_count));
    return most + 7 * MOST_STEPS < MIN(MOST_BLOCKS, MOST_COUNT_WORDS) &&
           graph.byte_count + (MOST_STEPS + 1) * LONGEST_INSTRUCTION < MOST_BYTES;
}

static void set(struct index *index, uint64_t key, uint32_t value)
{
    uint32_t *place = index_at(index, key);
    if (place)
        *place = value;
}

uint32_t graph_add_routine(struct area *area, uintptr_t start, bool may_change)
{
    graph.routines[graph.routine_count] =
        (struct routine){area, start, .sibling = area->first_routine};
    if (!may_change)
        set(&routines_by_address, area_key(area, start), graph.routine_count);
    return area->first_routine = graph.routine_count++;
}

uint32_t graph_add_block(uint32_t routine, uintptr_t address)
{
    struct basic_block *block = &graph.blocks[graph.block_count];
    block->address = address;
    block->routine = routine;
    block->sibling = graph.routines[routine].first_block;
    return graph.routines[routine].first_block = graph.block_count++;
}

uint32_t graph_add_count_word(uint32_t routine)
{
    graph.routine_of_count_word[graph.count_word_count] = routine;
    return graph.count_word_count++;
}

uint32_t graph_add_exit(struct exit exit)
{
    graph.exits[graph.exit_count] = exit;
    return graph.exit_count++;
}

uint32_t graph_leak(struct basic_block *block, enum edge leak)
{
    if (!block->count_words[leak] && graph.count_word_count < MOST_COUNT_WORDS - 1)
        block->count_words[leak] = graph_add_count_word(block->routine);
    /* The last one belongs to nobody. */
    return block->count_words[leak] ? block->count_words[leak] : MOST_COUNT_WORDS - 1;
}

uint32_t graph_routine_at(const struct area *area, uintptr_t start)
{
    return index_get(&routines_by_address, area_key(area, start));
}

uint32_t graph_block_at(const struct area *area, uintptr_t address)
{
    return range_holds(area->code.range, address)
               ? index_get(&blocks_by_address, area_key(area, address))
               : 0;
}

void graph_offer(uint32_t id)
{
    const struct basic_block *block = &graph.blocks[id];
    set(&blocks_by_address, area_key(graph.routines[block->routine].area, block->address), id);
}

void graph_withdraw(uint32_t routine)
{
    const struct area *area = graph.routines[routine].area;
    EACH_BLOCK_OF (id, &graph.routines[routine]) {
        const struct basic_block *block = &graph.blocks[id];
        if (graph_block_at(area, block->address) == id)
            set(&blocks_by_address, area_key(area, block->address), 0);
    }
}
