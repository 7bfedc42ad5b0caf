/* Which statement of the source each machine loop comes from, and which part of it it is. */
#pragma once

#include "binary/binary.h"
#include "binary/function_loops.h"
#include "isa/flow_graph.h"

/* Also adds the straight remainders, and all spans. */
void loops_describe(struct binary *binary, const struct flow_graph *graph,
                    struct function_loops *function);
