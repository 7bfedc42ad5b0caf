/* The strongly connected components of a directed graph. Allocates as base/memory.h does. */
#pragma once

#include <stddef.h>

/* The edges of node n lead to targets[first[n]] up to targets[first[n + 1]]. */
struct adjacency {
    size_t node_count;
    const size_t *first, *targets;
};

/* All nodes: the members of a component together, and after those of all that they lead to. Each
 * node's component goes to `components`. The caller frees. */
size_t *components_find(struct adjacency graph, size_t *components);
