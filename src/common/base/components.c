/* Tarjan's algorithm, with its own stacks. */
#include "base/components.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"

#define CLOSED SIZE_MAX

struct search {
    struct adjacency graph;
    struct visit {
        size_t order, lowest, next_edge; /* the order is 0 before the visit */
    } * visits;
    size_t *path, *open, *closed, *components;
    size_t clock, path_length, open_count, closed_count;
};

static void begin_visit(struct search *search, size_t node)
{
    search->clock++;
    search->visits[node] = (struct visit){search->clock, search->clock, search->graph.first[node]};
    search->path[search->path_length++] = search->open[search->open_count++] = node;
}

static void end_visit(struct search *search, size_t node)
{
    const struct visit *visit = &search->visits[node];
    if (--search->path_length) {
        struct visit *caller = &search->visits[search->path[search->path_length - 1]];
        caller->lowest = MIN(caller->lowest, visit->lowest);
    }
    while (visit->lowest == visit->order) {
        size_t member = search->closed[search->closed_count++] = search->open[--search->open_count];
        search->visits[member].order = CLOSED;
        search->components[member] = node;
    }
}

static void search_from(struct search *search, size_t start)
{
    for (begin_visit(search, start); search->path_length;) {
        size_t node = search->path[search->path_length - 1];
        struct visit *visit = &search->visits[node];
        if (visit->next_edge == search->graph.first[node + 1]) {
            end_visit(search, node);
            continue;
        }
        size_t target = search->graph.targets[visit->next_edge++];
        if (search->visits[target].order)
            visit->lowest = MIN(visit->lowest, search->visits[target].order);
        else
            begin_visit(search, target);
    }
}

size_t *components_find(struct adjacency graph, size_t *components)
{
    size_t count = graph.node_count;
    struct search search = {graph,
                            NEW(struct visit, count),
                            NEW(size_t, count),
                            NEW(size_t, count),
                            NEW(size_t, count),
                            .components = components};
    for (size_t node = 0; node < count; node++)
        if (!search.visits[node].order)
            search_from(&search, node);
    free(search.visits);
    free(search.path);
    free(search.open);
    return search.closed;
}
