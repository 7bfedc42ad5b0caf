#include "sources/openmp/probe/runtimes.h"

#include <string.h>

#include "base/hash.h"
#include "base/pages.h"
#include "runtime/call_path.h"
#include "runtime/dynamic.h"
#include "runtime/modules.h"
#include "runtime/process_life.h"
#include "runtime/team.h"
#include "runtime/unwind.h"

#define MOST_RUNTIMES 255
#define CACHE_BITS 9
/* A runtime has one of these, or both. Cray's opens its regions by a name of its own. */
#define GOMP_SIGN "GOMP_barrier"
#define KMP_SIGN "__kmpc_barrier"

struct openmp_runtime *openmp_only_runtime;
THREAD_LOCAL struct openmp_runtime *openmp_current_runtime;

static bool loaded_with_program;
static struct openmp_runtime runtimes[MOST_RUNTIMES];
static unsigned runtimes_used;

/* One word each, so that they need no lock: an address, some bits of the generation, and 1 + the
 * number of the runtime. */
static uint64_t cache[1 << CACHE_BITS];

#define ENTRY_NAME(name) #name "\0"
static const char entry_names[] = OPENMP_ENTRY_POINTS(ENTRY_NAME);

void openmp_runtimes_start(void)
{
    loaded_with_program =
        symbol_in(RTLD_NEXT, "omp_get_num_threads") && symbol_in(RTLD_NEXT, GOMP_SIGN);
}

static const struct link_map *map_of(const void *symbol)
{
    struct object object;
    return symbol && object_find((uintptr_t)symbol, &object) ? object.map : NULL;
}

/* LLVM's and Cray's runtimes also serve GCC's entry points, and report them by OMPT once they have
 * started. */
static bool starts_ompt(void *scope, const struct link_map *map)
{
    int (*start)(void) = (int (*)(void))symbol_in(scope, "omp_get_max_threads");
    if (!start || map_of(symbol_in(scope, KMP_SIGN)) != map)
        return false;
    start();
    return teams_have_reporter(map) || teams_have_reporter(NULL);
}

static struct openmp_runtime *known_runtime(const struct link_map *map)
{
    for (unsigned i = 0; map && i < MIN(LOAD(runtimes_used), MOST_RUNTIMES); i++)
        if (LOAD(runtimes[i].map) == map)
            return &runtimes[i];
    return NULL;
}

/* The runtime that `scope` leads to, or NULL. Racing threads may each add it, harmlessly. */
static struct openmp_runtime *runtime_in(void *scope)
{
    const struct link_map *map = scope ? map_of(symbol_in(scope, GOMP_SIGN)) : NULL;
    if (scope && !map)
        map = map_of(symbol_in(scope, KMP_SIGN));
    struct openmp_runtime *runtime = known_runtime(map);
    if (runtime || !map)
        return runtime;
    unsigned number = FETCH_ADD(runtimes_used, 1);
    runtime = number < MOST_RUNTIMES ? &runtimes[number] : pages_new(sizeof *runtime);
    if (!runtime)
        return NULL;
    object_handle(map);
    const char *name = entry_names;
    for (int entry = 0; entry < ENTRY_COUNT; entry++, name += strlen(name) + 1)
        runtime->functions[entry] = symbol_in(scope, name);
    runtime->thread_number = (int (*)(void))symbol_in(scope, "omp_get_thread_num");
    runtime->team_size = (int (*)(void))symbol_in(scope, "omp_get_num_threads");
    runtime->reports_by_ompt = starts_ompt(scope, map);
    call_path_note_clock((uintptr_t)symbol_in(scope, "omp_get_wtime"));
    STORE(runtime->map, map);
    return runtime;
}

static struct openmp_runtime *runtime_at(const struct link_map *map)
{
    struct openmp_runtime *runtime = known_runtime(map);
    return runtime || !map ? runtime : runtime_in(object_handle(map));
}

/* Where the loader has already sent the object's other OpenMP calls. */
static const struct link_map *bound_runtime(const struct link_map *map)
{
    struct dynamic dynamic = dynamic_of(map->l_addr, map->l_ld);
    struct reference reference;
    struct object target;
    for (size_t cursor = 0; dynamic_next_reference(&dynamic, &cursor, &reference);)
        if ((!strncmp(reference.name, "omp_", 4) || !strncmp(reference.name, "GOMP_", 5)) &&
            object_find(*reference.slot, &target) && module_role_of(&target) == MODULE_OPENMP)
            return target.map;
    return NULL;
}

static int count_runtime(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    struct link_map named = {.l_name = (char *)info->dlpi_name};
    *(int *)count += module_role_of(&(struct object){.map = &named}) == MODULE_OPENMP;
    return 0;
}

static bool has_one_runtime(void)
{
    int count = 0;
    dl_iterate_phdr(count_runtime, &count);
    return count == 1;
}

/* The steps that need no dlsym come first: a library's constructor may open a region, and then the
 * leader holds the loader's lock while its workers come here. */
static struct openmp_runtime *runtime_of(const struct object *caller)
{
    struct openmp_runtime *runtime = runtime_at(
        module_role_of(caller) == MODULE_OPENMP ? caller->map : bound_runtime(caller->map));
    if (!runtime && openmp_current_runtime && has_one_runtime())
        runtime = openmp_current_runtime;
    if (!runtime)
        runtime = runtime_in(RTLD_NEXT);
    return runtime ? runtime : runtime_in(object_handle(caller->map));
}

static __attribute__((noinline)) struct openmp_runtime *search_slowly(uintptr_t caller,
                                                                      uint64_t *entry, uint64_t key)
{
    KEEP_ERRNO;
    process_start();
    if (loaded_with_program) {
        STORE(openmp_only_runtime, runtime_in(RTLD_NEXT));
        return openmp_only_runtime;
    }
    struct object object;
    struct openmp_runtime *runtime =
        !object_is_ours(caller) && object_find(caller, &object) ? runtime_of(&object) : NULL;
    if (runtime >= runtimes && runtime < runtimes + MOST_RUNTIMES)
        STORE(*entry, key | (uint64_t)(runtime - runtimes + 1));
    /* After a tail call, or from generated code, the address says nothing. */
    if (!runtime)
        runtime = openmp_current_runtime;
    return runtime ? runtime : runtime_at(map_of(symbol_anywhere(GOMP_SIGN)));
}

struct openmp_runtime *openmp_runtime_search(uintptr_t caller)
{
    if (object_is_ours(caller) && openmp_current_runtime)
        return openmp_current_runtime;
    uint64_t *entry = &cache[hash_word(caller) >> (64 - CACHE_BITS)], found = LOAD(*entry);
    uint64_t key = caller << 16 | (uint64_t)(uint8_t)LOAD(process.generation) << 8;
    return found && found >> 8 == key >> 8 ? &runtimes[(found & 0xff) - 1]
                                           : search_slowly(caller, entry, key);
}

struct openmp_runtime *openmp_llvm_runtime(void)
{
    static struct openmp_runtime *found;
    KEEP_ERRNO;
    if (!LOAD(found))
        STORE(found, runtime_at(map_of(symbol_anywhere(KMP_SIGN))));
    return found;
}
