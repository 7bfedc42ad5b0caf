#include "sources/annotations/probe/libraries.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/bindings.h"
#include "runtime/dynamic.h"
#include "runtime/guest.h"

bool library_with(const char *constant, struct library *library)
{
    uintptr_t address = (uintptr_t)constant;
    const ElfW(Phdr) *part =
        object_find(address, &library->object) ? object_part(&library->object, address) : NULL;
    if (!part || part->p_flags & PF_W)
        return false;
    library->constants = (const char *)(library->object.map->l_addr + part->p_vaddr);
    library->constants_size = part->p_filesz;
    return true;
}

bool library_has_text(const struct library *library, const char *text)
{
    return memmem(library->constants, library->constants_size, text, strlen(text));
}

void *object_definition(const struct object *object, const char *name, size_t *size)
{
    struct dynamic dynamic = dynamic_of(object->map->l_addr, object_segment(object, PT_DYNAMIC));
    const ElfW(Sym) *symbol = dynamic_find(&dynamic, name);
    if (symbol && size)
        *size = symbol->st_size;
    return symbol ? (void *)(dynamic.bias + symbol->st_value) : NULL;
}

bool command_line_has(const char *text)
{
    char piece[1024];
    size_t length = strlen(text);
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    bool is_found = false;
    for (long at = 0, size = sizeof piece; !is_found && size == sizeof piece;
         at += (long)(sizeof piece - length)) {
        size = syscall(SYS_pread64, file, piece, sizeof piece, at);
        is_found = size > 0 && memmem(piece, (size_t)size, text, length);
    }
    syscall(SYS_close, file);
    return is_found;
}

struct walk {
    const struct redirection *list;
    size_t count;
    void (*visit)(const struct object *object, struct walk *walk);
    bool has_namesake;
};

static void find_namesakes(const struct object *object, struct walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) {
        void *own = object_definition(object, walk->list[i].name, NULL);
        walk->has_namesake |= own && own != *walk->list[i].original;
    }
}

static void redirect_references(const struct object *object, struct walk *walk)
{
    struct dynamic dynamic = dynamic_of(object->map->l_addr, object_segment(object, PT_DYNAMIC));
    struct reference reference;
    for (size_t cursor = 0; dynamic_next_reference(&dynamic, &cursor, &reference);)
        for (const struct redirection *each = walk->list; each < walk->list + walk->count; each++)
            if (*each->original && *reference.name == *each->name &&
                !strcmp(reference.name, each->name))
                bindings_write(reference.slot, (uintptr_t)each->replacement);
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct walk *walk = argument;
    struct link_map map = {.l_addr = info->dlpi_addr};
    walk->visit(&(struct object){&map, info->dlpi_phdr, info->dlpi_phnum}, walk);
    return 0;
}

void library_redirect(const struct library *library, const struct redirection *list, size_t count)
{
    struct walk walk = {list, count, find_namesakes, false};
    for (size_t i = 0; i < count; i++)
        *list[i].original = object_definition(&library->object, list[i].name, NULL);
    dl_iterate_phdr(visit_object, &walk);
    walk.visit = redirect_references;
    if (!walk.has_namesake)
        dl_iterate_phdr(visit_object, &walk);
}

static int read_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

void *hidden_function(struct hidden_function *memory, const char *name)
{
    void *function = LOAD(memory->function);
    if (LIKELY(function))
        return function;
    KEEP_ERRNO;
    unsigned long long loads = 0;
    dl_iterate_phdr(read_loads, &loads);
    if (loads != LOAD(memory->loads)) {
        STORE(memory->function, symbol_anywhere(name));
        STORE(memory->loads, loads);
    }
    return LOAD(memory->function);
}
