/* A result in memory: one list for each table of the file. docs/result-format.md describes them.
 *
 * A row's id is its position. Whole numbers are NONE where they are absent, and others NAN; times
 * are nanoseconds. Text is valid UTF-8 or NULL, and belongs to the result. After result_read, every
 * reference and enumeration is in range. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <sys/types.h>

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "result/code_rows.h"
#include "result/lists.h"
#include "result/machine_rows.h"
#include "result/run_rows.h"

#define RESULT_VERSION 4
#define RESULT_APPLICATION_ID 0x45415645 /* "EAVE" */
#define RESULT_SUFFIX ".eaves"
#define OWN_TIME_NAME "[eaves]" /* the function that stands for the runtime's wrappers */
#define UNKNOWN_COMMAND "[unknown]"
#define INCOMPLETE_STACK_NAME "[incomplete stack]"
#define NOT_SAMPLED_NAME "[not sampled]"
#define POOLED_CALLERS_NAME "[callers in pool]"
#define POOLED_REST_NAME "[lighter functions]"
#define UNKNOWN_PLACE_NAME "[blocked, place unknown]"
#define GENERATED_NAME "[generated code]"
#define PYTHON_NAME "[Python]" /* the module of all its functions */
#define LOADING_NAME "[program loading]"
#define POOL_VARIABLE "EAVES_POOL_ABOVE"
#define MOST_POOLS 64 /* of one program */
#define SMALLEST_POOL 8

/* The list is sorted. */
static inline bool id_list_has(const id_list *ids, int64_t id)
{
    const int64_t *found = LIST_FLOOR(*ids, (uint64_t)id);
    return found && *found == id;
}

/* The sets that have a region, and those that have the counted region. Sorted; the caller frees. */
id_list result_sets_with(const struct result *result, int64_t region);
id_list result_counted_sets(const struct result *result);

/* How many neighbouring ranks share a pool. */
static inline int64_t result_pool_size(int64_t world_size)
{
    return MAX(world_size / MOST_POOLS + !!(world_size % MOST_POOLS), SMALLEST_POOL);
}

/* The pool that a process stands for, or NULL for a real process. */
static inline const struct result_pool *result_pool_of(const struct result *result, int64_t process)
{
    int64_t pool = result->processes.items[process].pool;
    return pool != NONE && result->pools.items[pool].process == process ? &result->pools.items[pool]
                                                                        : NULL;
}

/* What to divide a thread's figures by, for those of one real thread. */
static inline int64_t result_thread_weight(const struct result *result, int64_t thread)
{
    return CLAMP(result->threads.items[thread].pooled, 1, INT32_MAX);
}

static inline bool result_has_counts(const struct result *result)
{
    return result->runs.items->kind != RUN_NATIVE && result->runs.items->kind != RUN_MACHINE;
}

/* Whether its work may be divided by its times. */
static inline bool result_has_rates(const struct result *result)
{
    const struct result_run *run = result->runs.items;
    return run->kind == RUN_CORRECTED ||
           (run->kind == RUN_JOINED && run->work_differs != DIFFERS_ANYWHERE);
}

/* Whether its times were taken in the code cache for the sake of events. */
bool result_counts_events(const struct result *result);

/* Whether it stands for a library whose work depends on how long it waits. */
static inline bool function_is_runtime(int64_t kind)
{
    return kind == FUNCTION_MPI || kind == FUNCTION_OPENMP || kind == FUNCTION_GPU;
}

/* A native run with nothing in it, and no id yet. */
void result_begin(struct result *result, const char *command);
/* The same, with no command and the region Global, so that it can be analysed. */
void result_begin_empty(struct result *result);
/* The permissions that a file at `path` must lack, if it is to hold the result's source lines. */
mode_t result_withheld_mode(const struct result *result, const char *path);

/* `path` must not exist, or be empty. */
bool result_write(const struct result *result, const char *path, struct error *error);

/* Free the result either way. */
bool result_read(struct result *result, const char *path, struct error *error);

/* Leaves empty the large tables that only views show, and on which no conclusion depends. */
bool result_read_outline(struct result *result, const char *path, struct error *error);

/* Reads only `runs`. */
bool result_read_run(struct result *result, const char *path, struct error *error);

/* A warning has a code, by which programs know it, and says what it spoils. */
struct warning_kind {
    const char *code;
    bool is_missing_data; /* the result is then not complete */
    enum unseen unseen;
};
#define WARNING(code) ((struct warning_kind){code, false, 0})
#define MISSING(code) ((struct warning_kind){code, true, 0})
#define UNSEEN(code, what) ((struct warning_kind){code, true, what})
void result_warn(struct result *result, struct warning_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

void result_free(struct result *result);

/* `name`, with RESULT_SUFFIX added if it lacks it. The caller frees. */
char *result_name(const char *name);
