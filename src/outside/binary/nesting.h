/* Finds which blocks of a function make loops. Not thread-safe. */
#pragma once

#include "binary/loops.h"

/* Fills `function->loops` with their heads and parents, and sets each block's loop. */
void nesting_find(struct flow_graph *graph, struct function_loops *function);
