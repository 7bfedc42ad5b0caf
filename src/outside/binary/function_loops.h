/* The loops of one function, as the machine code has them. */
#pragma once

#include "base/memory.h"
#include "binary/source_stack.h"
#include "metrics/work.h"

struct binary_loop {
    uint64_t head;
    int parent, head_block; /* -1 if there is none */
    enum part_kind kind;
    bool is_straight;     /* no loop, but a remainder that the compiler unrolled completely */
    bool has_hidden_edge; /* an indirect jump makes its entries unknown */
    /* Its statement, in a function that is `level` inlined calls deep. No function if not known. */
    struct source_frame source;
    size_t level;
    int end_line;
};

enum trigger { WHEN_RUN, WHEN_TAKEN, WHEN_NOT_TAKEN };

/* What an instruction adds to a loop's counts, or with loop -1 to the function's calls. */
struct loop_effect {
    uint64_t address;
    enum trigger trigger;
    int loop, entries, trips;
};

/* From here to the next span, this is the innermost loop. */
struct loop_span {
    uint64_t start;
    int loop;
};

struct function_loops {
    uint64_t start;
    bool is_called;                 /* see binary_is_entry */
    LIST(struct binary_loop) loops; /* a parent comes before its children */
    LIST(struct loop_span) spans;   /* these two are sorted */
    LIST(struct loop_effect) effects;
};

static inline bool loop_holds(const struct function_loops *function, int loop, int inner)
{
    while (inner > loop)
        inner = function->loops.items[inner].parent;
    return inner == loop;
}
