/* Which OpenMP runtime a call was meant for. A process may hold several, as when Python wheels each
 * bundle a renamed libgomp; sending a call to the wrong one gives wrong results without an error.
 * Safe from any thread, but not from signal handlers unless noted. Keeps errno. */
#pragma once

#include <stdbool.h>

#include "runtime/guest.h"
#include "segment/layout.h"
#include "sources/openmp/probe/entry_points.h"

/* Never freed, and its library stays loaded. */
struct openmp_runtime {
    bool reports_by_ompt; /* then the wrappers leave teams, waits and tasks to ompt.c */
    int (*thread_number)(void);
    int (*team_size)(void);
    void *functions[ENTRY_COUNT];
    const struct link_map *map;
};

/* Set if a runtime was loaded with the program: the loader then binds every call to it. */
extern struct openmp_runtime *openmp_only_runtime __attribute__((visibility("hidden")));

/* That of the region that the thread last ran. */
extern THREAD_LOCAL struct openmp_runtime *openmp_current_runtime
    __attribute__((visibility("hidden")));

/* Before the program can load anything. */
void openmp_runtimes_start(void);

struct openmp_runtime *openmp_runtime_search(uintptr_t caller);

/* The runtime that the code at `caller` would have reached without eaves. */
static inline struct openmp_runtime *openmp_runtime_for(uintptr_t caller)
{
    struct openmp_runtime *only = LOAD(openmp_only_runtime);
    return LIKELY(only) ? only : openmp_runtime_search(caller);
}

struct openmp_runtime *openmp_llvm_runtime(void);

/* For an entry point that libgomp lacks: a Clang plugin may run in a program of GCC's. */
static inline struct openmp_runtime *openmp_runtime_with(enum openmp_entry entry, uintptr_t caller)
{
    struct openmp_runtime *runtime = openmp_runtime_for(caller);
    return LIKELY(runtime && runtime->functions[entry]) ? runtime : openmp_llvm_runtime();
}
