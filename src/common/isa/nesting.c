/* A loop is a strongly connected set of blocks, and its inner loops are those that remain without
 * the edges to its head. That also finds loops with several ways in. */
#include "isa/nesting.h"

#include <stdlib.h>

#include "base/macros.h"

#define MOST_LOOPS 4096

/* Tarjan's algorithm among the blocks of one loop. base/components.h would allocate for each loop,
 * and the code cache runs this on memory that is never freed. */
struct search {
    struct flow_graph *graph;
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
    struct flow_graph *graph = search->graph;
    bool is_loop =
        (search->open[search->open_count - 1] != root || search->visits[root].has_own_edge) &&
        graph->loops.count < MOST_LOOPS;
    if (is_loop)
        *LIST_ADD(graph->loops) = (struct flow_loop){search->outer, root};
    for (int member = -1; member != root;) {
        member = search->open[--search->open_count];
        search->visits[member].order = INT32_MAX;
        if (is_loop)
            graph->blocks.items[member].loop = (int)graph->loops.count - 1;
    }
}

static void follow_edge(struct search *search, const struct flow_edge *edge)
{
    struct visit *from = &search->visits[edge->from];
    if (search->graph->blocks.items[edge->to].loop != search->outer ||
        (search->outer >= 0 && edge->to == search->graph->loops.items[search->outer].head_block))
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

void nesting_find(struct flow_graph *graph)
{
    int count = (int)graph->blocks.count;
    struct search search = {graph, .visits = NEW(struct visit, count), .path = NEW(int, count),
                            .open = NEW(int, count)};
    for (search.outer = -1; search.outer < (int)graph->loops.count; search.outer++) {
        for (int block = 0; block < count; block++)
            search.visits[block].order = 0;
        if (search.outer >= 0)
            search_from(&search, graph->loops.items[search.outer].head_block);
        for (int block = 0; search.outer < 0 && block < count; block++)
            search_from(&search, block);
    }
    free(search.visits);
    free(search.path);
    free(search.open);
}
