/* Corrects the lines of machine loops by the source text, where compilers give them a line of their
 * body: in Fortran, and in the bodies that OpenMP outlines. Not thread-safe. */
#pragma once

#include "binary/binary.h"
#include "binary/function_loops.h"

/* `work_lines` has the first and the last line on which each loop computes. */
struct line_span {
    int first, last;
};
void loops_find_statements(struct binary *binary, struct function_loops *function,
                           const struct line_span *work_lines);
