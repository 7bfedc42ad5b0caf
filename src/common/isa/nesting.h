/* Finds which blocks of a function make loops. Not thread-safe. */
#pragma once

#include "isa/flow_graph.h"

/* Fills `graph->loops`, and sets each block's loop. */
void nesting_find(struct flow_graph *graph);

static inline bool nesting_holds(const struct flow_graph *graph, int loop, int inner)
{
    while (inner > loop)
        inner = graph->loops.items[inner].parent;
    return inner == loop;
}
