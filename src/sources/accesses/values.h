/* What the values of one loop are, from the way in which they flow between its instructions. A
 * value that depends on itself is an index, a total, or a true recurrence. Not thread-safe. */
#pragma once

#include "isa/dataflow.h"
#include "sources/accesses/records.h"
#include "sources/accesses/tables.h"

/* How much a value changes from trip to trip. */
enum variation {
    VARIES_NOT,
    VARIES_WITH_INDEX,
    VARIES_AS_LOADED, /* a plain copy of an element */
    VARIES_WITH_DATA
};

/* Of the loop, or of one inside it. */
struct value_flow {
    size_t from, to; /* values */
    const struct segment_edge *edge;
    bool is_carried; /* by this loop */
    bool is_uneven;  /* carried by one inside, whose trips differ between visits */
};

/* An instruction's result. */
struct value {
    const struct dataflow *flow;
    enum variation variation;
    size_t cycle;              /* the same for values that depend on each other */
    enum dependence_kind kind; /* these two are for a cycle that the loop carries */
    enum effect operation;
    bool is_stored; /* it, or a copy of it, goes to an element of an array */
};

struct value_graph {
    LIST(struct value) values;
    LIST(struct value_flow) flows;
};

/* Fills in all of each value but `flow`. It sorts the flows. */
void values_classify(struct value_graph *graph);

/* Of a flow that the loop carries. DEPENDENCE_KIND_COUNT if it only passes on a constant. */
enum dependence_kind values_kind_of(const struct value_graph *graph, const struct value_flow *flow);

/* Roughly how long the slowest value takes that the loop passes from one trip to the next. */
double values_chain_cycles(const struct value_graph *graph);
