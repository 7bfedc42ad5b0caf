/* Makes the loader's bindings what they would be if the runtime were part of MPI and libc.
 *
 * - Our MPI symbols are visible only while a library has the real ones, so a look-up finds the
 * truth.
 * - References that passed us by, as under RTLD_DEEPBIND, are pointed at our wrappers.
 * - So are the PMPI calls of a profiling layer that is linked into the program.
 * - A library's own `select` or `remove`, which is not libc's function, stays its own.
 *
 * The `_init` of nearly every object calls gprof's hook, if there is one, once all that was loaded
 * with it is relocated and before its constructors run. That is the only such moment: a wrapper of
 * dlopen would change where it searches. The loader's lock is held, and the runtime may not have
 * started. */
#include "runtime/bindings.h"

#include <string.h>
#include <sys/auxv.h>

#include "base/pages.h"
#include "runtime/dynamic.h"
#include "runtime/entries.h"
#include "runtime/generated.h"
#include "runtime/guest.h"
#include "runtime/objects.h"
#include "runtime/probe.h"

#define MOST_PROVIDERS 16

struct loaded {
    const struct dl_phdr_info *info;
    struct dynamic dynamic;
    size_t position; /* in the order of loading */
};

static struct {
    struct dynamic dynamic;
    size_t position;
    int protection; /* of its symbols */
} ours;

struct survey {
    void (*visit)(const struct loaded *object, struct survey *survey);
    size_t count, first_visited;
    bool is_first, is_past_libc, has_namesakes;
    struct dynamic providers[MOST_PROVIDERS]; /* of MPI */
    size_t provider_count;
};

static const ElfW(Phdr) *
    header_at(const struct dl_phdr_info *info, uint32_t type, uintptr_t address)
{
    struct link_map map = {.l_addr = info->dlpi_addr};
    return object_header(&(struct object){&map, info->dlpi_phdr, info->dlpi_phnum}, type, address);
}

static struct dynamic dynamic_in(const struct dl_phdr_info *info)
{
    const ElfW(Phdr) *header = header_at(info, PT_DYNAMIC, 0);
    return dynamic_of(info->dlpi_addr,
                      header ? (const void *)(info->dlpi_addr + header->p_vaddr) : NULL);
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct survey *survey = argument;
    size_t position = survey->count++;
    if (position >= survey->first_visited)
        survey->visit(&(struct loaded){info, dynamic_in(info), position}, survey);
    return 0;
}

/* A program may load hundreds of objects one by one, so most passes read only the new ones. */
static void visit_from(size_t position, struct survey *survey,
                       void (*visit)(const struct loaded *, struct survey *))
{
    survey->visit = visit;
    survey->first_visited = position;
    survey->count = 0;
    dl_iterate_phdr(visit_object, survey);
}

static bool protect(uintptr_t start, size_t size, int protection)
{
    uintptr_t page = start - start % getauxval(AT_PAGESZ);
    return !mprotect((void *)page, start + size - page, protection);
}

static bool write_word(const struct object *object, uintptr_t *slot, uintptr_t value)
{
    uintptr_t at = (uintptr_t)slot, page = getauxval(AT_PAGESZ);
    const ElfW(Phdr) *part = object_part(object, at);
    /* The loader seals only whole pages. */
    bool is_sealed = object_header(object, PT_GNU_RELRO, at) &&
                     object_header(object, PT_GNU_RELRO, at | (page - 1));
    if (!part || !(part->p_flags & PF_W) ||
        (is_sealed && !protect(at, sizeof *slot, PROT_READ | PROT_WRITE)))
        return false;
    STORE(*slot, value);
    if (is_sealed)
        protect(at, sizeof *slot, PROT_READ);
    return true;
}

static void write_slot(const struct loaded *object, uintptr_t *slot, uintptr_t value)
{
    const struct dl_phdr_info *info = object->info;
    struct link_map map = {.l_addr = info->dlpi_addr};
    write_word(&(struct object){&map, info->dlpi_phdr, info->dlpi_phnum}, slot, value);
}

bool bindings_write(uintptr_t *slot, uintptr_t value)
{
    struct object object;
    return object_find((uintptr_t)slot, &object) && write_word(&object, slot, value);
}

static void hide(const char *name)
{
    ElfW(Sym) *symbol = dynamic_find(&ours.dynamic, name);
    if (!symbol || !protect((uintptr_t)symbol, sizeof *symbol, ours.protection | PROT_WRITE))
        return;
    STORE(symbol->st_info, ELF64_ST_INFO(STB_LOCAL, STT_FUNC));
    protect((uintptr_t)symbol, sizeof *symbol, ours.protection);
}

/* Programs ask dlsym whether libc is new enough to have a function. */
__attribute__((constructor(101))) static void hide_missing_functions(void)
{
    KEEP_ERRNO;
    EACH_ENTRY (entry)
        if (entry_is_missing(entry))
            hide(entry->name);
}

/* A tool that stands in for libc, as Darshan and the sanitizers do, has both `read` and `write`. */
static void yield_to_namesakes(const struct loaded *object, struct survey *survey)
{
    const struct dynamic *theirs = &object->dynamic;
    if (object->position <= ours.position || survey->is_past_libc)
        return;
    survey->is_past_libc = dynamic_find(theirs, "__libc_start_main");
    if (dynamic_find(theirs, "read") && dynamic_find(theirs, "write"))
        return;
    EACH_ENTRY (entry) {
        if (dynamic_find(theirs, entry->name)) {
            hide(entry->name);
            survey->has_namesakes = true;
        }
    }
}

static bool is_mpi(const char *name)
{
    return !strncmp(name, "MPI_", 4) || !strncmp(name, "mpi_", 4);
}

static void find_providers(const struct loaded *object, struct survey *survey)
{
    static const char signs[][16] = {"MPI_Init",   "MPI_Initialized", "mpi_init_",
                                     "mpi_init__", "MPI_INIT",        "mpi_init_f08_"};
    bool provides = false;
    for (size_t i = 0; i < LENGTH(signs) && !provides && object->position != ours.position; i++)
        provides = dynamic_find(&object->dynamic, signs[i]);
    if (provides && survey->provider_count < MOST_PROVIDERS)
        survey->providers[survey->provider_count++] = object->dynamic;
}

/* The loader passes over a local symbol. */
static void show_provided_symbols(const struct survey *survey)
{
    ElfW(Sym) *symbols = ours.dynamic.symbols;
    size_t count = dynamic_symbol_count(&ours.dynamic);
    if (!protect((uintptr_t)symbols, count * sizeof *symbols, ours.protection | PROT_WRITE))
        return;
    for (ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
        const char *name = ours.dynamic.names + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF || !is_mpi(name))
            continue;
        bool is_real = false;
        for (size_t i = 0; i < survey->provider_count && !is_real; i++)
            is_real = dynamic_find(&survey->providers[i], name);
        unsigned char wanted = ELF64_ST_INFO(is_real ? STB_GLOBAL : STB_LOCAL, STT_FUNC);
        if (symbol->st_info != wanted)
            STORE(symbol->st_info, wanted);
    }
    protect((uintptr_t)symbols, count * sizeof *symbols, ours.protection);
}

/* Of one name, in all objects but ours. */
struct definitions {
    const char *name;
    size_t position, ahead, behind;
    uintptr_t first_behind;
};

static int count_definition(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct definitions *found = argument;
    struct dynamic dynamic = dynamic_in(info);
    const ElfW(Sym) *symbol = dynamic_find(&dynamic, found->name);
    found->ahead += symbol && found->position < ours.position;
    if (symbol && found->position > ours.position && !found->behind++)
        found->first_behind = dynamic.bias + symbol->st_value;
    found->position++;
    return 0;
}

/* Our wrapper calls the first definition behind it, so the reference must be meant for that one. A
 * call that is not bound yet tells nothing, and is taken only if it has no choice. */
static bool is_for_next(const struct loaded *object, const struct reference *reference,
                        const char *name)
{
    struct definitions found = {.name = name};
    dl_iterate_phdr(count_definition, &found);
    if (name != reference->name) /* PMPI's form of the name */
        return found.behind == 1;
    if (found.ahead || !found.behind)
        return false;
    if (*reference->slot == found.first_behind)
        return found.behind == 1 || is_mpi(name);
    return found.behind == 1 && reference->may_be_lazy &&
           header_at(object->info, PT_LOAD, *reference->slot);
}

/* The versions of a condition variable's functions differ, so the name alone does not tell. */
static const ElfW(Sym) * wrapper_for(const char *name)
{
    bool may_be_ours = strncmp(name, "_Z", 2) != 0 && strncmp(name, "pthread_cond_", 13) != 0;
    const ElfW(Sym) *symbol = may_be_ours ? dynamic_find(&ours.dynamic, name) : NULL;
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
                   ELF64_ST_BIND(symbol->st_info) != STB_LOCAL
               ? symbol
               : NULL;
}

static void give_back(const struct loaded *object, const struct reference *reference)
{
    const ElfW(Sym) *symbol = dynamic_find(&ours.dynamic, reference->name);
    struct definitions found = {.name = reference->name};
    if (symbol && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL)
        return;
    dl_iterate_phdr(count_definition, &found);
    if (found.behind)
        write_slot(object, reference->slot, found.first_behind);
}

static void review_reference(const struct loaded *object, const struct reference *reference,
                             const struct survey *survey)
{
    const char *name = reference->name;
    if (object_is_ours(*reference->slot)) {
        if (ELF64_ST_BIND(reference->symbol->st_info) == STB_WEAK && !reference->may_be_lazy &&
            is_mpi(name) && !wrapper_for(name))
            write_slot(object, reference->slot, 0);
        else if (survey->has_namesakes)
            give_back(object, reference);
        return;
    }
    bool is_ahead = object->position < ours.position;
    if (survey->is_first && !is_ahead) /* All that starts with the program finds us first. */
        return;
    if (is_ahead && (name[0] == 'P' || name[0] == 'p') && is_mpi(name + 1) &&
        reference->symbol->st_shndx == SHN_UNDEF)
        name++;
    else if (is_ahead)
        return;
    const ElfW(Sym) *wrapper = wrapper_for(name);
    if (wrapper && is_for_next(object, reference, name))
        write_slot(object, reference->slot, ours.dynamic.bias + wrapper->st_value);
}

static void review_references(const struct loaded *object, struct survey *survey)
{
    struct reference reference;
    if (object->position == ours.position)
        return;
    for (size_t cursor = 0; dynamic_next_reference(&object->dynamic, &cursor, &reference);)
        review_reference(object, &reference, survey);
}

static void announce(const struct loaded *object, struct survey *survey)
{
    const struct dl_phdr_info *info = object->info;
    struct loaded_object told = {info->dlpi_name, .dynamic = &object->dynamic};
    (void)survey;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        struct address_range *range = part->p_flags & PF_X ? &told.code : &told.data;
        uintptr_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & (PF_X | PF_W))
            *range = (struct address_range){range->low && range == &told.code ? range->low : start,
                                            start + part->p_filesz};
    }
    generated_see_object(&told);
    PROBES_RUN(see_object, &told);
}

static void note_ourselves(const struct dl_phdr_info *info)
{
    ours.dynamic = dynamic_in(info);
    const ElfW(Phdr) *part = header_at(info, PT_LOAD, (uintptr_t)ours.dynamic.symbols);
    ours.protection = PROT_READ | (part && part->p_flags & PF_X ? PROT_EXEC : 0) |
                      (part && part->p_flags & PF_W ? PROT_WRITE : 0);
}

struct census {
    size_t count;
    unsigned long long loads, loads_seen;
};

static int take_census(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct census *census = argument;
    census->loads = info->dlpi_adds;
    if (!ours.dynamic.bias && header_at(info, PT_LOAD, (uintptr_t)&ours))
        note_ourselves(info);
    if (info->dlpi_addr == ours.dynamic.bias)
        ours.position = census->count;
    census->count++;
    return census->loads == census->loads_seen;
}

/* The loader's list has the objects of the last dlopen at its end. */
EXPORT void __gmon_start__(void) // NOLINT(bugprone-reserved-identifier)
{
    static unsigned long long loads_seen;
    KEEP_ERRNO;
    struct census census = {.loads_seen = loads_seen};
    dl_iterate_phdr(take_census, &census);
    if (census.loads == loads_seen)
        return;
    size_t first_new = census.count - MIN(census.loads - loads_seen, census.count);
    struct survey survey = {.is_first = !loads_seen};
    loads_seen = census.loads;
    visit_from(first_new, &survey, announce);
    if (!ours.dynamic.gnu_hash)
        return;
    if (!survey.is_first)
        visit_from(first_new, &survey, find_providers);
    if (survey.is_first || survey.provider_count) {
        survey.provider_count = 0;
        visit_from(0, &survey, find_providers);
        show_provided_symbols(&survey);
    }
    if (survey.is_first)
        visit_from(0, &survey, yield_to_namesakes);
    visit_from(first_new, &survey, review_references);
}
