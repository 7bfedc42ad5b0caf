#include "runtime/objects.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/pages.h"
#include "runtime/counting.h"

/* struct dl_find_object, which older headers lack. */
struct found_object {
    unsigned long long flags;
    void *start, *end;
    struct link_map *map;
    void *eh_frame;
    unsigned long long reserved[16];
};

static const struct r_debug *loader_state = &_r_debug;
static int (*loader_find_object)(void *address, struct found_object *found);

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

DECLARE_NEXT(dlclose)

/* A program that mentions _r_debug gets a copy of it, which the loader does not keep up to date. */
static const struct r_debug *find_loader_state(void)
{
    for (const ElfW(Dyn) *entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            return (const struct r_debug *)entry->d_un.d_ptr;
    return &_r_debug;
}

void objects_start(void)
{
    loader_state = find_loader_state();
    loader_find_object = (__typeof__(loader_find_object))symbol_in(RTLD_DEFAULT, "_dl_find_object");
}

bool object_is_ours(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

static bool describe(const struct link_map *map, uintptr_t start, struct object *object)
{
    if (map == _r_debug.r_map) {
        *object = (struct object){map, (void *)getauxval(AT_PHDR), getauxval(AT_PHNUM)};
        return true;
    }
    const ElfW(Ehdr) *header = (const void *)start;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALL_PAGE)
        return false;
    *object = (struct object){map, (const void *)(start + header->e_phoff), header->e_phnum};
    return true;
}

const ElfW(Phdr) * object_header(const struct object *object, uint32_t type, uintptr_t address)
{
    for (size_t i = 0; i < object->header_count; i++) {
        const ElfW(Phdr) *header = &object->headers[i];
        if (header->p_type == type &&
            (!address || address - object->map->l_addr - header->p_vaddr < header->p_memsz))
            return header;
    }
    return NULL;
}

const ElfW(Phdr) * object_part(const struct object *object, uintptr_t address)
{
    return address ? object_header(object, PT_LOAD, address) : NULL;
}

bool object_find_by_walking(uintptr_t address, struct object *object)
{
    const struct link_map *nearest = NULL;
    if (describe(_r_debug.r_map, 0, object) && object_part(object, address))
        return true;
    if (LOAD(loader_state->r_state) != RT_CONSISTENT)
        return false;
    for (const struct link_map *map = _r_debug.r_map->l_next; map; map = map->l_next)
        if (map->l_addr <= address && (!nearest || map->l_addr > nearest->l_addr))
            nearest = map;
    return nearest && page_is_readable(nearest->l_addr) &&
           describe(nearest, nearest->l_addr, object) && object_part(object, address);
}

bool object_find(uintptr_t address, struct object *object)
{
    struct found_object found;
    if (!loader_find_object)
        return object_find_by_walking(address, object);
    return !loader_find_object((void *)address, &found) &&
           describe(found.map, (uintptr_t)found.start, object);
}

void objects_note_ours(uintptr_t address)
{
    struct object object;
    size_t size = 0;
    if (!object_find(address, &object))
        return;
    for (size_t i = 0; i < object.header_count; i++)
        if (object.headers[i].p_type == PT_LOAD)
            size = object.headers[i].p_vaddr + object.headers[i].p_memsz;
    if (size)
        pages_note_file((const void *)object.map->l_addr, size, true);
}

const void *object_segment(const struct object *object, uint32_t type)
{
    const ElfW(Phdr) *header = object_header(object, type, 0);
    return header ? (const void *)(object->map->l_addr + header->p_vaddr) : NULL;
}

static void *open_loaded(const char *name)
{
    void *handle = name[0] ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        dlerror();
    return handle;
}

void *object_handle(const struct link_map *map)
{
    return open_loaded(map->l_name);
}

void *symbol_in(void *handle, const char *name)
{
    void *symbol = dlsym(handle, name);
    if (!symbol)
        dlerror();
    return object_is_ours((uintptr_t)symbol) ? NULL : symbol;
}

struct nth_name {
    size_t left;
    char name[PATH_MAX];
};

static int copy_nth_name(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct nth_name *nth = argument;
    if (nth->left--)
        return 0;
    strncpy(nth->name, info->dlpi_name, sizeof nth->name - 1);
    return 1;
}

void *symbol_anywhere(const char *name)
{
    static void *last_provider;
    void *symbol = symbol_in(RTLD_NEXT, name);
    if (!symbol && LOAD(last_provider))
        symbol = symbol_in(LOAD(last_provider), name);
    /* One name at a time: dlopen inside dl_iterate_phdr takes the locks in the wrong order. */
    struct nth_name nth = {0};
    for (size_t i = 1; !symbol && (nth.left = i, dl_iterate_phdr(copy_nth_name, &nth)); i++) {
        void *handle = open_loaded(nth.name);
        symbol = handle ? symbol_in(handle, name) : NULL;
        if (symbol)
            STORE(last_provider, handle);
        else if (handle)
            next_dlclose()(handle);
    }
    return symbol;
}

/* Another object may be loaded at the same address, so all that is cached by address expires.
 * dlopen is not wrapped: it looks at its caller to choose the search path. */
EXPORT int dlclose(void *handle)
{
    KEEP_COUNTING;
    int failure = next_dlclose()(handle);
    FETCH_ADD(process.generation, 1);
    return failure;
}
