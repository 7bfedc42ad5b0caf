/* Names and source lines for the addresses of one ELF file, from its symbols and its DWARF or
 * separate debug file. Addresses are those of the file. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define MOST_INLINED_FRAMES 48

/* What the run saw. A file that has changed since is refused: its names would be wrong. */
struct binary_identity {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
    int64_t modified; /* compared only where there is no build id */
};

/* Text belongs to the binary. Unknown text is NULL, and unknown lines are 0. */
struct source_frame {
    const char *function;
    const char *function_file;
    int function_line;
    const char *file; /* the address's own place, or where the next frame was inlined */
    int line;
};

struct source_stack {
    size_t depth; /* 0 if nothing is known */
    uint64_t function_address;
    struct source_frame frames[MOST_INLINED_FRAMES]; /* outermost first */
};

struct binary *binary_open(const struct binary_identity *identity, struct error *error);
void binary_close(struct binary *binary);

/* `is_entry` asks for the line of the function or OpenMP body that starts at the address, and not
 * for that of its first instruction. */
void binary_look_up(struct binary *binary, uint64_t address, bool is_entry,
                    struct source_stack *stack);
