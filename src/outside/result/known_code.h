/* Whose code a function is, by its name and its files. The one place that knows libraries. Not
 * thread-safe once a result remembers the answers. */
#pragma once

#include "result/result.h"

/* Makes the questions below cheap to ask again. The result's functions must not change after it. */
void remember_known_code(struct result *result);

/* Of the module's file name, as a pattern of text_matches. */
bool module_matches(const struct result *result, int64_t function, const char *pattern);

/* In libc, a language's runtime or the like. */
bool is_system_library(const struct result *result, int64_t function);

/* Also in a library that users call and do not edit, or inlined from a system header. */
bool is_library_code(const struct result *result, int64_t function);

/* Of Julia's standard library. */
bool is_file_of_julia(const char *file);

/* In a package: the user could edit it, but would rather edit what calls it. */
bool is_installed(const struct result *result, int64_t function);
/* Neither of those. */
bool is_own_code(const struct result *result, int64_t function);

/* Whether its name is one that a library's user would write, or gfortran for a statement. */
bool is_public(const struct result *result, int64_t function);

/* A Python function; and the one that stands for all of Python's importing. */
bool is_script(const struct result *result, int64_t function);
bool is_import(const struct result *result, int64_t function);

/* In the machine code of one. */
bool is_interpreter(const struct result *result, int64_t function);

/* The context itself if it is the program's code, else the nearest caller that is; or NONE. */
int64_t code_context(const struct result *result, int64_t context);

/* Nobody will edit memcpy: the place to act is where the program calls it. If no caller is the
 * user's own, the innermost one of an installed package will do, and then one outside the system's
 * libraries. NONE if there is no code. */
int64_t editable_context(const struct result *result, int64_t leaf);

/* The same, but a path with no code at all stands for itself. */
static inline int64_t blamed_context(const struct result *result, int64_t leaf)
{
    int64_t context = editable_context(result, leaf);
    return context == NONE ? leaf : context;
}

/* The call that the user's code made on the way to that leaf. It is the user's own line where the
 * library was inlined, or is the machine code behind a line of Python. */
int64_t called_context(const struct result *result, int64_t leaf);

/* The outermost function of the user's on a path, or NONE. */
int64_t entry_function(const struct result *result, int64_t leaf);

/* Whether a function that matches is on the path, below the user's own code. */
bool is_under_call(const struct result *result, int64_t leaf, const char *pattern);

static inline const char *context_name(const struct result *result, int64_t context)
{
    return result->functions.items[result->contexts.items[context].function].name;
}

#define FILE_LIBRARIES "lib@(hdf5|netcdf|pnetcdf|adios|cgns|silo|cfitsio)*"
/* The same, linked statically. */
#define FILE_LIBRARY_FUNCTIONS "@(H5[A-Z]*|nc_*|NC?([0-9])_*|ncmpi*|nf?(90)?(mpi)_*)"
#define ALLOCATORS                                                                       \
    "@(?(__libc_|__GI___libc_|je_|tc_|mi_)@(malloc|calloc|realloc|free|memalign)|cfree|" \
    "?(__)posix_memalign|aligned_alloc|operator @(new|delete)*)"
