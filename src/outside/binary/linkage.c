#include "binary/linkage.h"

#include <string.h>

#define LONGEST_STUB 12

static const char *symbol_at(Elf *elf, size_t section, size_t index, GElf_Sym *symbol)
{
    GElf_Shdr header;
    Elf_Scn *table = elf_getscn(elf, section);
    return gelf_getshdr(table, &header) && header.sh_type == SHT_DYNSYM &&
                   gelf_getsym(elf_getdata(table, NULL), (int)index, symbol)
               ? elf_strptr(elf, header.sh_link, symbol->st_name)
               : NULL;
}

static void read_section(struct linkage *linkage, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    const char *name = NULL;
    if (!gelf_getshdr(section, &header))
        return;
    for (int i = 0;
         header.sh_type == SHT_RELA && gelf_getrela(elf_getdata(section, NULL), i, &relocation);
         i++)
        if (GELF_R_SYM(relocation.r_info) &&
            (name = symbol_at(elf, header.sh_link, GELF_R_SYM(relocation.r_info), &symbol)))
            *map_at(&linkage->imports, KEY((int64_t)relocation.r_offset)) = (intptr_t)name;
    for (size_t i = 1;
         header.sh_type == SHT_DYNSYM && (name = symbol_at(elf, elf_ndxscn(section), i, &symbol));
         i++)
        if (symbol.st_shndx != SHN_UNDEF)
            *map_at(&linkage->exports, TEXT_KEY(name, 0)) = (int64_t)symbol.st_value;
}

static struct linkage *linkage_of(struct linkage *linkage, Elf *elf)
{
    for (Elf_Scn *section = NULL; !linkage->is_read && (section = elf_nextscn(elf, section));)
        read_section(linkage, elf, section);
    linkage->is_read = true;
    return linkage;
}

/* Zeroes where the file has none. */
static void copy_bytes(const struct image *image, uint64_t address, void *bytes, size_t size)
{
    size_t left = 0;
    const uint8_t *from = image_bytes(image, address, &left);
    memset(bytes, 0, size);
    if (left >= size)
        memcpy(bytes, from, size);
}

static uint64_t relative_to(uint64_t end, const uint8_t *operand)
{
    int32_t distance;
    memcpy(&distance, operand, sizeof distance);
    return end + (uint64_t)distance;
}

/* A call through the word itself, or of a stub that jumps through it. */
static uint64_t slot_on_x86(const struct image *image, uint64_t address)
{
    uint8_t call[6], stub[LONGEST_STUB];
    copy_bytes(image, address - sizeof call, call, sizeof call);
    uint64_t target = relative_to(address, call + 2);
    if (call[1] != 0xe8)
        return call[0] == 0xff && call[1] == 0x15 ? target : 0;
    copy_bytes(image, target, stub, sizeof stub);
    size_t at = stub[0] == 0xf3 ? 4 : 0; /* endbr64 */
    at += stub[at] == 0xf2;
    return stub[at] == 0xff && stub[at + 1] == 0x25 ? relative_to(target + at + 6, stub + at + 2)
                                                    : 0;
}

/* bl STUB, which starts with adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static uint64_t slot_on_arm(const struct image *image, uint64_t address)
{
    uint32_t call, stub[2];
    copy_bytes(image, address - sizeof call, &call, sizeof call);
    uint64_t target = address - sizeof call + (uint64_t)((int32_t)(call << 6) >> 4);
    copy_bytes(image, target, stub, sizeof stub);
    if (call >> 26 != 0x25 || (stub[0] & 0x9f00001f) != 0x90000010 ||
        (stub[1] & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = (int64_t)((int32_t)(stub[0] << 8) >> 13) * 4 + (stub[0] >> 29 & 3);
    return (target & ~UINT64_C(0xfff)) + (uint64_t)(pages * 4096) +
           UINT64_C(8) * (stub[1] >> 10 & 0xfff);
}

const char *import_called(struct linkage *linkage, Elf *elf, const struct image *image,
                          uint64_t return_address)
{
    GElf_Ehdr header;
    uint64_t slot = !gelf_getehdr(elf, &header)     ? 0
                    : header.e_machine == EM_X86_64 ? slot_on_x86(image, return_address)
                                                    : slot_on_arm(image, return_address);
    int64_t name = slot ? map_get(&linkage_of(linkage, elf)->imports, KEY((int64_t)slot)) : NONE;
    return name == NONE ? NULL : (const char *)name;
}

bool export_named(struct linkage *linkage, Elf *elf, const char *symbol, uint64_t *address)
{
    *address = (uint64_t)map_get(&linkage_of(linkage, elf)->exports, TEXT_KEY(symbol, 0));
    return *address != (uint64_t)NONE;
}

void linkage_free(struct linkage *linkage)
{
    map_free(&linkage->imports);
    map_free(&linkage->exports);
}
