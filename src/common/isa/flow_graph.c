/* Compilers put no data among x86-64 code, so the function is decoded from front to back. */
#include "isa/flow_graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define MOST_CASES 4096
#define TABLES_TRIED 4

enum { IS_INSTRUCTION = 1, STARTS_BLOCK = 2 };

struct jump {
    uint64_t from, to;
};

struct sweep {
    struct code_reader reader;
    const uint8_t *code;
    uint64_t start, end;
    uint8_t *marks;
    LIST(struct jump) cases;  /* of switches, by `from` */
    LIST(struct jump) tables; /* from an instruction to data whose address it takes */
    LIST(uint64_t) switches;
};

static const uint8_t *bytes_at(const struct sweep *sweep, uint64_t address)
{
    return sweep->code + (address - sweep->start);
}

static struct shape shape_at(const struct sweep *sweep, uint64_t address)
{
    return shape_of(bytes_at(sweep, address), sweep->end - address);
}

static bool is_instruction(const struct sweep *sweep, uint64_t address)
{
    return address >= sweep->start && address < sweep->end &&
           sweep->marks[address - sweep->start] & IS_INSTRUCTION;
}

static void start_block(struct sweep *sweep, uint64_t address)
{
    if (address >= sweep->start && address < sweep->end)
        sweep->marks[address - sweep->start] |= STARTS_BLOCK;
}

static bool goes_on(enum flow flow)
{
    return flow != FLOW_JUMP && flow != FLOW_INDIRECT_JUMP && flow != FLOW_RETURN &&
           flow != FLOW_TRAP && flow != FLOW_FOREIGN;
}

static bool is_local_branch(enum flow flow)
{
    return flow_has_target(flow) && flow != FLOW_CALL;
}

/* Returns whether any branch leads backwards. */
static bool find_instructions(struct sweep *sweep)
{
    bool may_loop = false;
    struct shape shape;
    for (uint64_t at = sweep->start; at < sweep->end; at += shape.length) {
        shape = shape_at(sweep, at);
        sweep->marks[at - sweep->start] |= IS_INSTRUCTION;
        if (is_local_branch(shape.flow)) {
            uint64_t target = isa_target(&shape, bytes_at(sweep, at), at);
            start_block(sweep, target);
            may_loop |= target <= at && target >= sweep->start;
        }
        if (is_local_branch(shape.flow) || !goes_on(shape.flow))
            start_block(sweep, at + shape.length);
        if (shape.flow == FLOW_INDIRECT_JUMP && !shape.relative_at)
            *LIST_ADD(sweep->switches) = at;
        if (shape.relative_at && shape.opcode == 0x8d) /* lea */
            *LIST_ADD(sweep->tables) =
                (struct jump){at, isa_referent(&shape, bytes_at(sweep, at), at)};
    }
    return may_loop;
}

/* A table holds addresses, or distances from itself. It ends where they stop being instructions of
 * this function. Returns whether it was one. */
static bool read_table(struct sweep *sweep, uint64_t jump, uint64_t table, size_t entry_size)
{
    size_t size = 0, before = sweep->cases.count;
    const uint8_t *entries = sweep->reader.read(sweep->reader.context, table, &size);
    for (size_t i = 0; i < MIN(size / entry_size, MOST_CASES); i++) {
        int64_t entry = 0;
        memcpy(&entry, entries + i * entry_size, entry_size);
        uint64_t target = entry_size == 4 ? table + (int32_t)entry : (uint64_t)entry;
        if (!is_instruction(sweep, target))
            break;
        start_block(sweep, target);
        *LIST_ADD(sweep->cases) = (struct jump){jump, target};
    }
    return sweep->cases.count > before;
}

static void resolve_switch(struct sweep *sweep, uint64_t jump)
{
    struct shape shape = shape_at(sweep, jump);
    if (shape.constant_size == 4) {
        read_table(sweep, jump, (uint64_t)isa_constant(&shape, bytes_at(sweep, jump)), 8);
        return;
    }
    const struct jump *table = LIST_FLOOR(sweep->tables, jump);
    size_t nearer = table ? (size_t)(table - sweep->tables.items) + 1 : 0;
    for (size_t i = 0; i < MIN(nearer, TABLES_TRIED); i++)
        if (read_table(sweep, jump, table[-i].to, 4))
            return;
}

static void cut_blocks(const struct sweep *sweep, struct flow_graph *graph)
{
    struct flow_block *block = NULL;
    struct shape shape;
    for (uint64_t at = sweep->start; at < sweep->end; at += shape.length) {
        shape = shape_at(sweep, at);
        if (!block || sweep->marks[at - sweep->start] & STARTS_BLOCK)
            *(block = LIST_ADD(graph->blocks)) =
                (struct flow_block){.start = at, .is_padding = true, .loop = -1};
        block->last = at;
        block->end = at + shape.length;
        block->flow = shape.flow;
        block->is_padding &= shape.is_padding;
    }
}

static void add_edge(struct flow_graph *graph, const struct flow_block *from, uint64_t address,
                     enum way way)
{
    const struct flow_block *to = LIST_FLOOR(graph->blocks, address);
    if (to && to->start == address)
        *LIST_ADD(graph->edges) = (struct flow_edge){(int)(from - graph->blocks.items),
                                                     (int)(to - graph->blocks.items), way};
}

static void connect_blocks(const struct sweep *sweep, struct flow_graph *graph)
{
    size_t next_case = 0;
    LIST_EACH (block, graph->blocks) {
        struct shape last = shape_at(sweep, block->last);
        block->first_edge = graph->edges.count;
        if (goes_on(block->flow))
            add_edge(graph, block, block->end, WAY_NEXT);
        if (is_local_branch(block->flow))
            add_edge(graph, block, isa_target(&last, bytes_at(sweep, block->last), block->last),
                     WAY_TAKEN);
        while (next_case < sweep->cases.count && sweep->cases.items[next_case].from == block->last)
            add_edge(graph, block, sweep->cases.items[next_case++].to, WAY_INDIRECT);
        block->end_edge = graph->edges.count;
    }
}

struct flow_graph flow_graph_of(struct code_reader reader, uint64_t start, uint64_t end)
{
    size_t size = 0;
    struct flow_graph graph = {0};
    struct sweep sweep = {reader, reader.read(reader.context, start, &size), .start = start};
    sweep.end = MIN(end, start + size);
    sweep.marks = NEW(uint8_t, sweep.end - start);
    if (find_instructions(&sweep)) {
        LIST_EACH (jump, sweep.switches)
            resolve_switch(&sweep, *jump);
        cut_blocks(&sweep, &graph);
        connect_blocks(&sweep, &graph);
    }
    free(sweep.marks);
    free(sweep.cases.items);
    free(sweep.tables.items);
    free(sweep.switches.items);
    return graph;
}

void flow_graph_free(struct flow_graph *graph)
{
    free(graph->blocks.items);
    free(graph->edges.items);
    free(graph->loops.items);
}
