/* An ELF file's bytes by address, and the starts of its unwinding ranges. Borrows the Elf. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct image {
    const uint8_t *file;
    size_t size;
    LIST(GElf_Phdr) loads;
    uint64_t frame_table;
};

struct image image_of(Elf *elf);
void image_free(struct image *image);

/* How many bytes follow goes to `size`, which is 0 if the file has none there. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *size);
bool image_is_constant(const struct image *image, uint64_t address);
/* The first unwinding range that starts above an address, or UINT64_MAX. */
uint64_t image_next_range(const struct image *image, uint64_t address);
