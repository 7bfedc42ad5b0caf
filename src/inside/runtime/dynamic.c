#include "runtime/dynamic.h"

#include <string.h>

#include "base/macros.h"

#if defined(__x86_64__)
enum { CALL = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, DATA = R_X86_64_64 };
#else
enum { CALL = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, DATA = R_AARCH64_ABS64 };
#endif

static uintptr_t value_of(const ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader relocates these only where they are writable. */
static void *address_of(uintptr_t bias, const ElfW(Dyn) * entries, ElfW(Sxword) tag)
{
    uintptr_t value = value_of(entries, tag);
    return (void *)(value && value < bias ? value + bias : value);
}

struct dynamic dynamic_of(uintptr_t bias, const ElfW(Dyn) * entries)
{
    const ElfW(Rela) *calls = address_of(bias, entries, DT_JMPREL),
                     *others = address_of(bias, entries, DT_RELA);
    struct dynamic dynamic = {.bias = bias,
                              .symbols = address_of(bias, entries, DT_SYMTAB),
                              .names = address_of(bias, entries, DT_STRTAB),
                              .gnu_hash = address_of(bias, entries, DT_GNU_HASH),
                              .old_hash = address_of(bias, entries, DT_HASH),
                              .versions = address_of(bias, entries, DT_VERSYM)};
    if (calls && dynamic.symbols) {
        dynamic.relocations[0].first = calls;
        dynamic.relocations[0].end = calls + value_of(entries, DT_PLTRELSZ) / sizeof *calls;
    }
    if (others && dynamic.symbols) { /* Those that come first have no symbol. */
        dynamic.relocations[1].first = others + value_of(entries, DT_RELACOUNT);
        dynamic.relocations[1].end = others + value_of(entries, DT_RELASZ) / sizeof *others;
    }
    return dynamic;
}

/* A sanitizer calls wrapped functions while it starts, before its own strcmp works. */
static bool is_same_name(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

static bool defines(const struct dynamic *dynamic, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &dynamic->symbols[index];
    bool is_old = dynamic->versions && dynamic->versions[index] & 0x8000;
    return symbol->st_shndx != SHN_UNDEF &&
           dynamic->wanted != (is_old ? PRESENT_VERSION : OLD_VERSION) &&
           is_same_name(dynamic->names + symbol->st_name, name);
}

struct gnu_table {
    uint32_t bucket_count, first_symbol;
    const uint32_t *buckets, *chains;
};

static struct gnu_table gnu_table_of(const uint32_t *words)
{
    const uint32_t *buckets = words + 4 + words[2] * sizeof(ElfW(Addr)) / sizeof *words;
    return (struct gnu_table){words[0], words[1], buckets, buckets + words[0]};
}

static uint32_t find_by_gnu_hash(const struct dynamic *dynamic, const char *name)
{
    struct gnu_table table = gnu_table_of(dynamic->gnu_hash);
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = 33 * hash + (unsigned char)*at;
    uint32_t index = table.bucket_count ? table.buckets[hash % table.bucket_count] : 0;
    for (; index; index++) {
        uint32_t link = table.chains[index - table.first_symbol];
        if ((link | 1) == (hash | 1) && defines(dynamic, index, name))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_old_hash(const struct dynamic *dynamic, const char *name)
{
    const uint32_t *table = dynamic->old_hash, *chains = table + 2 + table[0];
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = table[0] ? table[2 + hash % table[0]] : 0;
    while (index && !defines(dynamic, index, name))
        index = chains[index];
    return index;
}

ElfW(Sym) * dynamic_find(const struct dynamic *dynamic, const char *name)
{
    uint32_t index = !dynamic->symbols   ? 0
                     : dynamic->gnu_hash ? find_by_gnu_hash(dynamic, name)
                     : dynamic->old_hash ? find_by_old_hash(dynamic, name)
                                         : 0;
    return index ? &dynamic->symbols[index] : NULL;
}

size_t dynamic_symbol_count(const struct dynamic *dynamic)
{
    struct gnu_table table = gnu_table_of(dynamic->gnu_hash);
    uint32_t last = 0;
    for (uint32_t bucket = 0; bucket < table.bucket_count; bucket++)
        last = MAX(last, table.buckets[bucket]);
    while (last && !(table.chains[last - table.first_symbol] & 1))
        last++;
    return last + 1;
}

bool dynamic_next_reference(const struct dynamic *dynamic, size_t *cursor,
                            struct reference *reference)
{
    size_t calls = (size_t)(dynamic->relocations[0].end - dynamic->relocations[0].first);
    size_t all = calls + (size_t)(dynamic->relocations[1].end - dynamic->relocations[1].first);
    while (*cursor < all) {
        size_t at = (*cursor)++;
        const ElfW(Rela) *entry = at < calls ? dynamic->relocations[0].first + at
                                             : dynamic->relocations[1].first + (at - calls);
        const ElfW(Sym) *symbol = &dynamic->symbols[ELF64_R_SYM(entry->r_info)];
        uint32_t type = ELF64_R_TYPE(entry->r_info);
        if ((type != CALL && type != ADDRESS && type != DATA) || entry->r_addend ||
            entry->r_offset % sizeof(uintptr_t))
            continue;
        *reference = (struct reference){(uintptr_t *)(dynamic->bias + entry->r_offset), symbol,
                                        dynamic->names + symbol->st_name, type == CALL};
        return true;
    }
    return false;
}
