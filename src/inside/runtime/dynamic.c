#include "runtime/dynamic.h"

#include <string.h>

#include "base/macros.h"

#if defined(__x86_64__)
enum { CALL = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, DATA = R_X86_64_64 };
#else
enum { CALL = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, DATA = R_AARCH64_ABS64 };
#endif

/* The standard tags are their own places in an array of values. These follow them. */
enum { GNU_HASH_PLACE = DT_JMPREL + 1, VERSYM_PLACE, RELACOUNT_PLACE, OTHERS_PLACE };

static size_t place_of(ElfW(Sxword) tag)
{
    return tag >= 0 && tag <= DT_JMPREL ? (size_t)tag
           : tag == DT_GNU_HASH         ? GNU_HASH_PLACE
           : tag == DT_VERSYM           ? VERSYM_PLACE
           : tag == DT_RELACOUNT        ? RELACOUNT_PLACE
                                        : OTHERS_PLACE;
}

/* The loader relocates these only where they are writable. */
static void *address_of(uintptr_t bias, uintptr_t value)
{
    return (void *)(value && value < bias ? value + bias : value);
}

struct dynamic dynamic_of(uintptr_t bias, const ElfW(Dyn) * entries)
{
    /* Volatile, or it would be cleared by memset, which a sanitizer that is starting lacks. */
    volatile uintptr_t values[OTHERS_PLACE + 1];
    for (size_t i = 0; i < LENGTH(values); i++)
        values[i] = 0;
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++)
        values[place_of(entry->d_tag)] = entry->d_un.d_val;
    const ElfW(Rela) *calls = address_of(bias, values[DT_JMPREL]),
                     *others = address_of(bias, values[DT_RELA]);
    struct dynamic dynamic = {.bias = bias,
                              .symbols = address_of(bias, values[DT_SYMTAB]),
                              .names = address_of(bias, values[DT_STRTAB]),
                              .gnu_hash = address_of(bias, values[GNU_HASH_PLACE]),
                              .old_hash = address_of(bias, values[DT_HASH]),
                              .versions = address_of(bias, values[VERSYM_PLACE])};
    if (calls && dynamic.symbols) {
        dynamic.relocations[0].first = calls;
        dynamic.relocations[0].end = calls + values[DT_PLTRELSZ] / sizeof *calls;
    }
    if (others && dynamic.symbols) { /* Those that come first have no symbol. */
        dynamic.relocations[1].first = others + values[RELACOUNT_PLACE];
        dynamic.relocations[1].end = others + values[DT_RELASZ] / sizeof *others;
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

/* The table starts with a Bloom filter, which turns most names away. */
static bool may_hold(const uint32_t *words, uint32_t hash)
{
    const uint64_t *filter = (const uint64_t *)(words + 4);
    return words[2] && filter[hash / 64 & (words[2] - 1)] >> hash % 64 & 1;
}

static uint32_t find_by_gnu_hash(const struct dynamic *dynamic, const char *name)
{
    struct gnu_table table = gnu_table_of(dynamic->gnu_hash);
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = 33 * hash + (unsigned char)*at;
    uint32_t index = table.bucket_count && may_hold(dynamic->gnu_hash, hash)
                         ? table.buckets[hash % table.bucket_count]
                         : 0;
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
