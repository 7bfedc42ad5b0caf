/* The rows that all processes of a result share: modules, files, functions, contexts and sites.
 * Each function returns the id of a row, which it adds if need be. Not thread-safe. */
#pragma once

#include "binary/loops.h"
#include "result/result.h"
#include "segment/layout.h"

/* Start with all but the first two zeroed, and name Global first. */
struct catalogue {
    struct result *result;
    const char *spool;                 /* with copies of binaries, or NULL */
    LIST(struct known_module) modules; /* parallel to the result's */
    struct map module_ids, file_ids, function_ids, context_ids, site_ids, resolved,
        region_opened_at;
    struct map region_ids, set_ids, loop_ids, part_ids, group_ids, event_ids, subject_ids;
    struct map described_ids, names_called;
    LIST(struct described_place) described;
    byte_list habits; /* of functions, for merge/habits.c */
    /* For the sources' own catalogues; a key starts with its table's address. */
    struct map source_ids;
};

/* A struct code, with its module as a row; NONE for generated code. */
struct location {
    int64_t module;
    uint64_t address, function_start;
};

int64_t catalogue_module(struct catalogue *catalogue, const struct segment_module *module);

/* A place in code that has no file, by at least one frame, each with its function. A number stands
 * in for its address. */
struct location catalogue_described(struct catalogue *catalogue, const char *module_name,
                                    const struct source_frame *frames, size_t depth);

/* The function that starts there. */
int64_t catalogue_function(struct catalogue *catalogue, struct location location);

/* The context of a frame under `parent`, below those of any functions inlined there. */
int64_t catalogue_frame(struct catalogue *catalogue, int64_t parent, struct location location);

/* Where the user's code calls a library by a name that the callee's frame does not have, as `sin`
 * runs `__sin_fma`: a context for that name under the caller's. Else the caller's. */
int64_t catalogue_call(struct catalogue *catalogue, int64_t caller, struct location call,
                       struct location callee);

/* As catalogue_frame with no parent, for all addresses from this one up to `until`. */
int64_t catalogue_instruction(struct catalogue *catalogue, struct location location,
                              uint64_t *until);
/* Of the function there; NULL if its file cannot be read. */
const struct function_loops *catalogue_loops(struct catalogue *catalogue, struct location location);
/* The innermost one there, or NONE. */
int64_t catalogue_part(struct catalogue *catalogue, struct location location);
/* A context for one of those loops as a whole, or with -1 for the function. */
int64_t catalogue_whole(struct catalogue *catalogue, struct location location, int loop);
/* The context of time that has a name but no code, such as "MPI_Send" or "[OpenMP wait]". */
int64_t catalogue_label(struct catalogue *catalogue, int64_t parent, enum function_kind kind,
                        const char *name);
/* The context of a function with no line. */
int64_t catalogue_function_alone(struct catalogue *catalogue, int64_t caller, int64_t function);

int64_t catalogue_site(struct catalogue *catalogue, enum construct construct, const char *name,
                       struct location location);

/* The site of a parallel region with a known body. Call it before the frames that open it. */
int64_t catalogue_parallel_site(struct catalogue *catalogue, struct location call,
                                struct location body);

/* The module's file; NULL if it cannot be read. */
struct binary *catalogue_binary(struct catalogue *catalogue, int64_t module);

/* Of a file, a lock or a variable. Any bytes will do. */
int64_t catalogue_subject(struct catalogue *catalogue, const char *name);
/* The variable at an address of a module; NONE if it has no symbol. */
int64_t catalogue_variable(struct catalogue *catalogue, int64_t module, uint64_t address);

/* Any bytes will do for a name. */
int64_t catalogue_named_region(struct catalogue *catalogue, const char *name);

/* The number of the set of these regions, which it sorts. */
int64_t catalogue_region_set(struct catalogue *catalogue, id_list *regions);

/* Gives each module its identity. Call it last. */
void catalogue_identify_modules(struct catalogue *catalogue);
void catalogue_free(struct catalogue *catalogue);
