/* The control-flow graph of one x86-64 function, from its bytes. Not thread-safe. */
#pragma once

#include "base/memory.h"
#include "isa/instruction.h"

enum way { WAY_NEXT, WAY_TAKEN, WAY_INDIRECT };

struct flow_edge {
    int from, to;
    enum way way;
};

struct flow_block {
    uint64_t start, end, last; /* `last` is its last instruction */
    enum flow flow;
    size_t first_edge, end_edge;
    bool is_padding;
    int loop; /* from nesting_find: the innermost one, or -1 */
};

struct flow_loop {
    int parent, head_block; /* -1 if there is none */
};

struct flow_graph {
    LIST(struct flow_block) blocks; /* by address */
    LIST(struct flow_edge) edges;   /* by the block that they leave */
    LIST(struct flow_loop) loops;   /* from nesting_find; a parent comes before its children */
};

/* Gives the bytes at an address, and how many of them there are. */
struct code_reader {
    const uint8_t *(*read)(void *context, uint64_t address, size_t *size);
    void *context;
};

/* Empty if no branch leads backwards, because then there is no loop to find. */
struct flow_graph flow_graph_of(struct code_reader reader, uint64_t start, uint64_t end);
void flow_graph_free(struct flow_graph *graph);

#define EACH_EDGE(edge, graph, block)                                               \
    for (const struct flow_edge *edge = (graph)->edges.items + (block)->first_edge; \
         edge < (graph)->edges.items + (block)->end_edge; edge++)
