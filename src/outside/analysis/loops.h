/* Time and work by loop, and by the machine loops that each became. */
#pragma once

#include "analysis/places.h"
#include "analysis/weights.h"
#include "analysis/work.h"

/* Of a loop, or of one of its parts, whose parent is then the loop. */
struct loop_row {
    const char *name, *module, *kind;
    struct place place;
    int64_t id, end_line, address, depth, parent, entries, iterations;
    struct weight self;
    double total_s, total_share, mean_trips;
    const char *dependence, *verdicts;
    int64_t traced_trips;
    double footprint_bytes, stack_share;
    struct counted counted;
    struct work_figures work;
};

typedef LIST(struct loop_row) loop_list;

struct loops {
    loop_list rows;  /* in the order of their tree, the heavier first */
    loop_list parts; /* in the order of their loops */
};
const struct loops *loops_of(const struct analysis *analysis);

/* The innermost loop, or NONE. */
int64_t loop_of_context(const struct result *result, int64_t context);
const char *loop_name(const struct analysis *analysis, int64_t loop);
