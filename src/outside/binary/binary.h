/* Names and source lines for the addresses of one ELF file, from its symbols and its DWARF or
 * separate debug file. Addresses are those of the file. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "binary/source_stack.h"

/* What the run saw. A file that has changed since is refused: its names would be wrong. */
struct binary_identity {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
    int64_t modified; /* compared only where there is no build id */
};

struct binary *binary_open(const struct binary_identity *identity, struct error *error);
/* Of an object that was never linked, and whose sections have no addresses; NULL if it is none.
 * They get some, which the second function tells. */
struct binary *binary_open_object(const uint8_t *bytes, size_t size);
uint64_t binary_section_address(const struct binary *binary, size_t section);
void binary_close(struct binary *binary);

/* `is_entry` asks for the line of the function or OpenMP body that starts at the address, and not
 * for that of its first instruction. */
void binary_look_up(struct binary *binary, uint64_t address, bool is_entry,
                    struct source_stack *stack);

struct compilation binary_compilation(const struct binary *binary, uint64_t address);
/* The text of a frame's function, which belongs to the binary; NULL if it cannot be had. */
const struct routine *binary_routine(struct binary *binary, uint64_t address,
                                     const struct source_frame *frame);

/* The name of the variable at an address, or NULL. The caller frees. */
char *binary_variable(const struct binary *binary, uint64_t address);

/* As in binary/linkage.h. */
const char *binary_import_called(struct binary *binary, uint64_t return_address);
bool binary_exports(struct binary *binary, const char *symbol, uint64_t *address);

bool binary_has_lines(const struct binary *binary);
bool binary_is_x86_64(const struct binary *binary);
/* Whether reaching the start of a function there is a call of it. OpenMP bodies and the parts that
 * a compiler splits off have their function's name, but are not called as it. */
bool binary_is_entry(const struct binary *binary, uint64_t start);
/* How many bytes follow goes to `size`, which is 0 if the file has none there. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t *size);
/* Whether the program cannot write there. */
bool binary_is_constant(const struct binary *binary, uint64_t address);
/* What tells a file without a build id from others. */
uint32_t binary_checksum(const struct binary *binary);

/* The function around an address, whose unwinding range or gap begins at `range_start`. */
struct code_range {
    uint64_t start, end;
};
struct code_range binary_function(const struct binary *binary, uint64_t address,
                                  uint64_t range_start);
