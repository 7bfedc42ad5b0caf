/* Where an address is in the source, through any inlining. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MOST_INLINED_FRAMES 48

/* Text belongs to the binary. Unknown text is NULL, and unknown lines are 0. */
struct source_frame {
    const char *function;
    const char *function_file;
    int function_line;
    const char *file; /* the address's own place, or where the next frame was inlined */
    int line;
    int construct_line; /* where the OpenMP construct starts whose body this is */
};

/* How a piece of code was compiled. Text belongs to the binary, and is NULL if not known. */
struct compilation {
    const char *producer; /* the compiler's name, and often its flags */
    const char *folder;
};

struct source_stack {
    size_t depth; /* 0 if nothing is known */
    uint64_t function_address;
    uint64_t until; /* the addresses up to here have the same stack */
    struct source_frame frames[MOST_INLINED_FRAMES]; /* outermost first */
};
