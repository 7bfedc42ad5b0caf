/* A loop is a strongly connected set of blocks, and its inner loops are those that remain without
 * the edges to its head. That also finds loops with several ways in. */
#include "binary/loops.h"

#include <stdlib.h>

#include "binary/loop_sources.h"

#define MOST_LOOPS 4096

/* Tarjan's algorithm, with its own stacks, among the blocks of one loop. */
struct search {
    struct flow_graph *graph;
    struct function_loops *function;
    int outer, clock;
    struct visit {
        int order, lowest; /* 0 before the visit */
        size_t next_edge;
        bool has_own_edge;
    } * visits;
    int *path, *open;
    size_t path_length, open_count;
};

static void begin_visit(struct search *search, int block)
{
    search->clock++;
    search->visits[block] = (struct visit){search->clock, search->clock,
                                           search->graph->blocks.items[block].first_edge, false};
    search->path[search->path_length++] = search->open[search->open_count++] = block;
}

/* The block that the search came to first is a way in, and serves as the head. */
static void close_component(struct search *search, int root)
{
    struct function_loops *function = search->function;
    bool is_loop =
        (search->open[search->open_count - 1] != root || search->visits[root].has_own_edge) &&
        function->loops.count < MOST_LOOPS;
    if (is_loop)
        *LIST_ADD(function->loops) = (struct binary_loop){search->graph->blocks.items[root].start,
                                                          search->outer, root, .kind = PART_BODY};
    for (int member = -1; member != root;) {
        member = search->open[--search->open_count];
        search->visits[member].order = INT32_MAX;
        if (is_loop)
            search->graph->blocks.items[member].loop = (int)function->loops.count - 1;
    }
}

static void follow_edge(struct search *search, const struct flow_edge *edge)
{
    struct visit *from = &search->visits[edge->from];
    if (search->graph->blocks.items[edge->to].loop != search->outer ||
        (search->outer >= 0 && edge->to == search->function->loops.items[search->outer].head_block))
        return;
    from->has_own_edge |= edge->to == edge->from;
    if (search->visits[edge->to].order)
        from->lowest = MIN(from->lowest, search->visits[edge->to].order);
    else
        begin_visit(search, edge->to);
}

static void search_from(struct search *search, int start)
{
    if (search->visits[start].order || search->graph->blocks.items[start].loop != search->outer)
        return;
    for (begin_visit(search, start); search->path_length;) {
        int block = search->path[search->path_length - 1];
        struct visit *visit = &search->visits[block];
        if (visit->next_edge < search->graph->blocks.items[block].end_edge) {
            follow_edge(search, &search->graph->edges.items[visit->next_edge++]);
            continue;
        }
        if (--search->path_length) {
            struct visit *caller = &search->visits[search->path[search->path_length - 1]];
            caller->lowest = MIN(caller->lowest, visit->lowest);
        }
        if (visit->lowest == visit->order)
            close_component(search, block);
    }
}

static void find_nest(struct flow_graph *graph, struct function_loops *function)
{
    int count = (int)graph->blocks.count;
    struct search search = {graph, function, .visits = NEW(struct visit, count),
                            .path = NEW(int, count), .open = NEW(int, count)};
    for (search.outer = -1; search.outer < (int)function->loops.count; search.outer++) {
        for (int block = 0; block < count; block++)
            search.visits[block].order = 0;
        if (search.outer >= 0)
            search_from(&search, function->loops.items[search.outer].head_block);
        for (int block = 0; search.outer < 0 && block < count; block++)
            search_from(&search, block);
    }
    free(search.visits);
    free(search.path);
    free(search.open);
}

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

struct function_loops loops_find(struct binary *binary, uint64_t start, uint64_t end)
{
    struct function_loops function = {start, .is_called = binary_is_entry(binary, start)};
    if (function.is_called)
        *LIST_ADD(function.effects) = (struct loop_effect){start, WHEN_RUN, -1, 1, 0};
    if (!binary_is_x86_64(binary))
        return function;
    struct flow_graph graph = flow_graph_of(binary, start, end);
    find_nest(&graph, &function);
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

void loops_free(struct function_loops *function)
{
    free(function->loops.items);
    free(function->spans.items);
    free(function->effects.items);
}

int loop_at(const struct function_loops *function, uint64_t address, uint64_t *until)
{
    const struct loop_span *span = LIST_FLOOR(function->spans, address);
    bool is_last = !span || span == &function->spans.items[function->spans.count - 1];
    *until = is_last ? UINT64_MAX : span[1].start;
    return span ? span->loop : -1;
}
