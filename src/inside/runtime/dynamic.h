/* The tables through which the loader binds an object's symbols. Nothing here locks, allocates or
 * needs the runtime to have started. The object must stay loaded. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/pages.h"

struct dynamic {
    uintptr_t bias;
    ElfW(Sym) * symbols; /* NULL if the object has none */
    const char *names;
    const uint32_t *gnu_hash, *old_hash;
    const ElfW(Half) * versions;
    enum { ANY_VERSION, PRESENT_VERSION, OLD_VERSION } wanted; /* by dynamic_find */
    struct {
        const ElfW(Rela) * first, *end;
    } relocations[2];
};

struct dynamic dynamic_of(uintptr_t bias, const ElfW(Dyn) * entries);

/* The object's own definition of a name, or NULL. */
ElfW(Sym) * dynamic_find(const struct dynamic *dynamic, const char *name);
/* Only of an object with GNU's hash table. */
size_t dynamic_symbol_count(const struct dynamic *dynamic);

/* A word that the loader fills with the address of a symbol. */
struct reference {
    uintptr_t *slot;
    const ElfW(Sym) * symbol;
    const char *name;
    bool may_be_lazy;
};

/* Start with a zeroed cursor. False after the last. */
bool dynamic_next_reference(const struct dynamic *dynamic, size_t *cursor,
                            struct reference *reference);

/* What a probe is told of an object that has been loaded. */
struct loaded_object {
    const char *path; /* empty for the program itself */
    const struct dynamic *dynamic;
    struct address_range code, data; /* the second is what its file has of that */
};
