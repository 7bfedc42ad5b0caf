/* The loaded objects of the process, and their symbols. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct object {
    const struct link_map *map;
    const ElfW(Phdr) * headers;
    size_t header_count;
};

void objects_start(void);

/* The object that holds an address. Takes no lock; async-signal-safe. */
bool object_find(uintptr_t address, struct object *object);

/* As object_find, by walking the loader's list: for glibc before 2.35. */
bool object_find_by_walking(uintptr_t address, struct object *object);

/* The first program header of that type that holds an address, or any with 0; or NULL. */
const ElfW(Phdr) * object_header(const struct object *object, uint32_t type, uintptr_t address);

/* The address of the first program header of that type, or NULL. */
const void *object_segment(const struct object *object, uint32_t type);

/* The loaded part that holds an address, or NULL. */
const ElfW(Phdr) * object_part(const struct object *object, uintptr_t address);
bool object_is_ours(uintptr_t address);

/* Enters the object that holds an address in the ledger of base/pages.h. */
void objects_note_ours(uintptr_t address);

/* The rest take the loader's lock, and leave no message for dlerror. */

/* A handle for dlsym, which keeps the object loaded; or NULL. */
void *object_handle(const struct link_map *map);

/* dlsym, but never one of our own wrappers. */
void *symbol_in(void *handle, const char *name);

/* The next definition in the global scope, else one in any object loaded with RTLD_LOCAL. */
void *symbol_anywhere(const char *name);
