/* Who last used each piece of memory in the window. Only for the thread that has it open. */
#pragma once

#include "count/trace/edges.h"

struct cell {
    struct origin write;
    struct origin read, earlier_read; /* since then; the latter in another trip than the former */
    uint32_t read_in_levels; /* a bit for each level that has had reads in an earlier trip */
    uint32_t covered_levels; /* in how many levels each read was in the write's own trip */
};

struct shadow_line {
    uint32_t cells : 30;
    uint32_t cell_shift : 2;   /* a cell has as many bytes as the smallest access */
    uint32_t touched, written; /* the latest times */
};

struct cell_range {
    struct shadow_line *line; /* NULL once the room has run out */
    struct cell *first, *end;
};

bool shadow_start(void);
void shadow_clear(void);

/* The cells of some bytes, which lie in one line. Valid until the next call. */
struct cell_range shadow_find(uintptr_t address, size_t size);
