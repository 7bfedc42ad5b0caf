#include "runtime/entries.h"

#include "runtime/dynamic.h"
#include "runtime/modules.h"
#include "runtime/objects.h"

static long missing_function(void)
{
    errno = ENOSYS;
    return -1;
}

/* Some functions, such as __xstat, are left only in an old version. */
static void *definition_in(const struct link_map *map, const char *name, bool is_old)
{
    struct dynamic dynamic = dynamic_of(map->l_addr, map->l_ld);
    dynamic.wanted = is_old ? OLD_VERSION : PRESENT_VERSION;
    const ElfW(Sym) *symbol = dynamic_find(&dynamic, name);
    dynamic.wanted = ANY_VERSION;
    symbol = symbol ? symbol : dynamic_find(&dynamic, name);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
               ? (void *)(map->l_addr + symbol->st_value)
               : NULL;
}

/* The objects that came with the program, libc among them, stay loaded and in the order of the
 * search. As a stand-in's dependency, this library may come behind libc. */
void *next_definition(const char *name, bool is_old)
{
    const struct link_map *ours = _r_debug.r_map, *map = NULL;
    void *found = NULL;
    while (ours && ours->l_ld != _DYNAMIC)
        ours = ours->l_next;
    for (map = _r_debug.r_map; map != ours && !found; map = map->l_next)
        if (module_role_of(&(struct object){.map = map}) == MODULE_LIBC)
            found = definition_in(map, name, is_old);
    for (map = ours ? ours->l_next : NULL; map && !found; map = map->l_next)
        found = definition_in(map, name, is_old);
    return found ? found : (void *)missing_function;
}

bool entry_is_missing(const struct entry *entry)
{
    return next_definition(entry->name, false) == (void *)missing_function;
}
