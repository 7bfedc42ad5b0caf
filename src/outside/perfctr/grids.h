/* A sheet as LIKWID's tables, and the ways to print those. Allocates as base/memory.h does. */
#pragma once

#include <stdio.h>

#include "perfctr/sheets.h"

struct cell {
    char *text;
    bool is_number;
};

/* Its first row is the headings. */
struct grid {
    const char *kind; /* "Info", "Raw", "Raw STAT", "Metric" or "Metric STAT" */
    size_t width;
    LIST(struct cell) cells;
};

struct block_of_grids {
    const char *region, *group_name;
    uint64_t group;
    LIST(struct grid) grids;
};
typedef LIST(struct block_of_grids) grid_list;

struct grid_options {
    bool always_has_statistics, shows_undefined_as_zero;
    bool is_for_gpus;
};

void grids_add(grid_list *blocks, const struct plan *plan, const sheet_list *sheets,
               struct grid_options options);
void grids_free(grid_list *blocks);

/* The caller frees. */
char *likwid_number(double value);

struct cpu_description {
    const char *lines[3][2]; /* a label, and a value */
};

#define RULE "--------------------------------------------------------------------------------\n"

/* print.c. The caller checks the stream. Text is the only form with its CPU printed apart. */
void print_cpu(FILE *stream, const struct cpu_description *cpu);
typedef void grid_printer(FILE *stream, const struct cpu_description *cpu, const grid_list *blocks);
grid_printer print_as_text, print_as_csv, print_as_json, print_as_xml;
