/* The loops of one function, as the machine code has them. Not thread-safe. */
#pragma once

#include "binary/binary.h"
#include "isa/flow_graph.h"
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

/* Code for other CPUs than x86-64 has no loops. */
struct function_loops loops_find(struct binary *binary, uint64_t start, uint64_t end);
void loops_free(struct function_loops *function);

/* The innermost loop at an address, or -1; and how far the answer holds. */
int loop_at(const struct function_loops *function, uint64_t address, uint64_t *until);

static inline bool loop_holds(const struct function_loops *function, int loop, int inner)
{
    while (inner > loop)
        inner = function->loops.items[inner].parent;
    return inner == loop;
}
