/* CPU time and work by function, module and line. Each list has the most time first. */
#pragma once

#include "analysis/places.h"
#include "analysis/weights.h"
#include "analysis/work.h"

/* Of a function, a module, a line or a node of a tree. */
struct hotspot_row {
    struct place place;
    const char *module, *kind, *source;
    int64_t function, depth, parent, calls;
    struct weight self;
    double total_s, self_share, total_share, self_error_s;
    struct event_figures events;
    struct counted counted;
    struct work_figures work;
};

struct hotspot_rows {
    struct hotspot_row *items;
    size_t count;
};

/* Those that only a source knows of, by their calls or events, come last. */
const struct hotspot_rows *functions_of(const struct analysis *analysis);
const struct hotspot_rows *modules_of(const struct analysis *analysis);
const struct hotspot_rows *lines_of(const struct analysis *analysis);

/* For describe_functions: adds a row for each function that is marked and has none. */
void add_functions_without_time(const struct analysis *analysis, struct hotspot_rows *rows,
                                const bool *is_marked);

/* A row that names a function, with no time yet. */
struct hotspot_row function_row(const struct result *result, int64_t function);

/* Fills the row's shares and its sampling error. */
void hotspot_finish(const struct analysis *analysis, struct hotspot_row *row);
