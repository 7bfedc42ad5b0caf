#include "binary/image.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

/* .eh_frame_hdr, in the one form that linkers write. */
struct frame_table {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    int32_t pointer;
    uint32_t count;
};

struct image image_of(Elf *elf)
{
    struct image image = {0};
    GElf_Phdr header;
    image.file = (const uint8_t *)elf_rawfile(elf, &image.size);
    for (int i = 0; image.file && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD && header.p_offset <= image.size &&
            header.p_filesz <= image.size - header.p_offset)
            *LIST_ADD(image.loads) = header;
        if (header.p_type == PT_GNU_EH_FRAME)
            image.frame_table = header.p_vaddr;
    }
    return image;
}

void image_free(struct image *image)
{
    free(image->loads.items);
}

const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *size)
{
    LIST_EACH (load, image->loads) {
        if (address - load->p_vaddr < load->p_filesz) {
            *size = load->p_filesz - (address - load->p_vaddr);
            return image->file + load->p_offset + (address - load->p_vaddr);
        }
    }
    *size = 0;
    return image->file;
}

bool image_is_constant(const struct image *image, uint64_t address)
{
    LIST_EACH (load, image->loads)
        if (address - load->p_vaddr < load->p_memsz)
            return !(load->p_flags & PF_W);
    return false;
}

uint64_t image_next_range(const struct image *image, uint64_t address)
{
    struct frame_table table;
    int32_t entry[2]; /* the range's start, and its description */
    size_t size = 0;
    const uint8_t *bytes = image_bytes(image, image->frame_table, &size);
    if (!image->frame_table || size < sizeof table)
        return UINT64_MAX;
    memcpy(&table, bytes, sizeof table);
    if (table.count_encoding != DW_EH_PE_udata4 ||
        table.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return UINT64_MAX;
    uint64_t next = UINT64_MAX;
    for (size_t low = 0, high = MIN(table.count, (size - sizeof table) / sizeof entry);
         low < high;) {
        size_t middle = low + (high - low) / 2;
        memcpy(entry, bytes + sizeof table + middle * sizeof entry, sizeof entry);
        if (image->frame_table + entry[0] <= address) {
            low = middle + 1;
        } else {
            high = middle;
            next = image->frame_table + entry[0];
        }
    }
    return next;
}
