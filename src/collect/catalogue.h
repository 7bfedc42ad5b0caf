/* The rows that all processes of a result share: modules, files, functions, contexts and sites.
 * Each function returns the id of a row, which it adds if need be. Not thread-safe. */
#pragma once

#include "result/result.h"
#include "segment/layout.h"

/* Start with all but `result` zeroed, and name Global first. */
struct catalogue {
    struct result *result;
    LIST(struct known_module) modules; /* parallel to the result's */
    struct map module_ids, file_ids, function_ids, context_ids, site_ids, resolved,
        region_opened_at;
    struct map region_ids, set_ids;
};

/* A struct code, with its module as a row; NONE for generated code. */
struct location {
    int64_t module;
    uint64_t address, function_start;
};

int64_t catalogue_module(struct catalogue *catalogue, const struct segment_module *module);

/* The context of a frame under `parent`, below those of any functions inlined there. */
int64_t catalogue_frame(struct catalogue *catalogue, int64_t parent, struct location location);

/* The context of time that has a name but no code, such as "MPI_Send" or "[OpenMP wait]". */
int64_t catalogue_label(struct catalogue *catalogue, int64_t parent, enum function_kind kind,
                        const char *name);

int64_t catalogue_site(struct catalogue *catalogue, enum construct construct, const char *name,
                       struct location location);

/* The site of a parallel region with a known body. Call it before the frames that open it. */
int64_t catalogue_parallel_site(struct catalogue *catalogue, struct location call,
                                struct location body);

/* Any bytes will do for a name. */
int64_t catalogue_named_region(struct catalogue *catalogue, const char *name);

typedef LIST(int64_t) id_list;

/* The number of the set of these regions, which it sorts. */
int64_t catalogue_region_set(struct catalogue *catalogue, id_list *regions);

void catalogue_free(struct catalogue *catalogue);
