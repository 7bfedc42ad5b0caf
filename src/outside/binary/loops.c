#include "binary/loops.h"

#include <stdlib.h>

#include "binary/loop_sources.h"
#include "isa/nesting.h"

/* Without symbols or unwinding ranges, a whole library would be one function. */
#define LARGEST_FUNCTION (4 << 20)

static void add_edge_effect(struct function_loops *function, const struct flow_graph *graph,
                            const struct flow_edge *edge, struct loop_effect effect)
{
    effect.address = graph->blocks.items[edge->from].last;
    effect.trigger = edge->way == WAY_TAKEN ? WHEN_TAKEN : WHEN_NOT_TAKEN;
    if (edge->way != WAY_INDIRECT)
        *LIST_ADD(function->effects) = effect;
    else if (effect.loop >= 0)
        function->loops.items[effect.loop].has_hidden_edge = true;
}

/* A loop is entered whenever its head runs, except from inside; and by any jump into its middle. */
static void count_entries(struct function_loops *function, const struct flow_graph *graph,
                          const struct flow_edge *edge, bool *tests_at_end)
{
    const struct flow_block *from = &graph->blocks.items[edge->from];
    for (int loop = graph->blocks.items[edge->to].loop; loop >= 0;
         loop = function->loops.items[loop].parent) {
        bool is_inside = loop_holds(function, loop, from->loop);
        if (is_inside != (function->loops.items[loop].head_block == edge->to))
            continue;
        add_edge_effect(function, graph, edge,
                        (struct loop_effect){.loop = loop, .entries = is_inside ? -1 : 1});
        EACH_EDGE (other, graph, from)
            tests_at_end[loop] |=
                is_inside && !loop_holds(function, loop, graph->blocks.items[other->to].loop);
    }
    if (!edge->to && function->is_called)
        add_edge_effect(function, graph, edge, (struct loop_effect){.loop = -1, .entries = -1});
}

/* The last test of a loop that tests at its head starts no trip. */
static void count_trips(struct function_loops *function, const struct flow_graph *graph, int loop,
                        bool tests_at_end)
{
    const struct flow_block *head = &graph->blocks.items[function->loops.items[loop].head_block];
    *LIST_ADD(function->effects) = (struct loop_effect){head->start, WHEN_RUN, loop, 1, 1};
    EACH_EDGE (edge, graph, head)
        if (!tests_at_end && edge->way != WAY_INDIRECT &&
            !loop_holds(function, loop, graph->blocks.items[edge->to].loop))
            add_edge_effect(function, graph, edge, (struct loop_effect){.loop = loop, .trips = -1});
}

static const uint8_t *read_binary(void *binary, uint64_t address, size_t *size)
{
    return binary_bytes(binary, address, size);
}

static struct function_loops loops_find(struct binary *binary, uint64_t start, uint64_t end)
{
    struct function_loops function = {start, .is_called = binary_is_entry(binary, start)};
    if (function.is_called)
        *LIST_ADD(function.effects) = (struct loop_effect){start, WHEN_RUN, -1, 1, 0};
    if (!binary_is_x86_64(binary))
        return function;
    struct flow_graph graph = flow_graph_of((struct code_reader){read_binary, binary}, start, end);
    nesting_find(&graph);
    LIST_EACH (loop, graph.loops)
        *LIST_ADD(function.loops) =
            (struct binary_loop){graph.blocks.items[loop->head_block].start, loop->parent,
                                 loop->head_block, .kind = PART_BODY};
    bool *tests_at_end = NEW(bool, function.loops.count);
    for (size_t i = 0; function.loops.items && i < graph.edges.count; i++)
        count_entries(&function, &graph, &graph.edges.items[i], tests_at_end);
    for (size_t loop = 0; graph.blocks.items && function.loops.items && loop < function.loops.count;
         loop++)
        count_trips(&function, &graph, (int)loop, tests_at_end[loop]);
    LIST_SORT(function.effects, list_compare_keys);
    loops_describe(binary, &graph, &function);
    free(tests_at_end);
    flow_graph_free(&graph);
    return function;
}

const struct function_loops *loops_at(struct known_loops *known, struct binary *binary,
                                      uint64_t address, uint64_t range_start)
{
    struct code_range range = binary_function(binary, address, range_start);
    struct function_loops **function =
        LIST_AT(known->functions, &known->places, KEY((int64_t)range.start), NULL);
    if (!*function) {
        *function = NEW(struct function_loops, 1);
        **function =
            loops_find(binary, range.start,
                       range.end - range.start > LARGEST_FUNCTION ? range.start : range.end);
    }
    return *function;
}

void loops_free(struct known_loops *known)
{
    LIST_EACH (function, known->functions) {
        free((*function)->loops.items);
        free((*function)->spans.items);
        free((*function)->effects.items);
        free(*function);
    }
    free(known->functions.items);
    map_free(&known->places);
}

int loop_at(const struct function_loops *function, uint64_t address, uint64_t *until)
{
    const struct loop_span *span = LIST_FLOOR(function->spans, address);
    bool is_last = !span || span == &function->spans.items[function->spans.count - 1];
    *until = is_last ? UINT64_MAX : span[1].start;
    return span ? span->loop : -1;
}
