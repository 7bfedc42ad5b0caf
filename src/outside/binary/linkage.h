/* The symbols that an ELF file takes from others, and gives them. Text belongs to the Elf. Not
 * thread-safe. */
#pragma once

#include <stdbool.h>

#include "base/map.h"
#include "binary/image.h"

/* Starts zeroed, and is read on first use. */
struct linkage {
    bool is_read;
    struct map imports; /* from the word that the loader fills to the symbol's name */
    struct map exports; /* from a name to its address */
};

/* The symbol that the call before that address names, if the loader binds it; else NULL. */
const char *import_called(struct linkage *linkage, Elf *elf, const struct image *image,
                          uint64_t return_address);
bool export_named(struct linkage *linkage, Elf *elf, const char *symbol, uint64_t *address);
void linkage_free(struct linkage *linkage);
