/* Places in the code, and whose code and threads they are. Text belongs to the result or the
 * analysis. */
#pragma once

#include "analysis/analysis.h"
#include "result/known_code.h"

struct place place_at(const struct result *result, int64_t function, int64_t file, int64_t line);

struct place site_place(const struct result *result, const struct result_site *site);

/* "main (app.c:12)", or "main". */
const char *place_text(const struct analysis *analysis, struct place place);

/* For each context, what is_under_call says of it. */
const bool *contexts_under(const struct analysis *analysis, const char *pattern);

/* Where the user's code makes the call that a context ends in. */
struct place calling_place(const struct result *result, int64_t leaf);

/* Whether a thread's time is in the efficiencies. */
bool is_counted_thread(const struct result *result, int64_t thread);

/* Where the function starts. */
struct place function_place(const struct result *result, int64_t function);
/* NOWHERE for NONE. */
struct place context_place(const struct result *result, int64_t context);

/* For each context, the Python import that it is a part of, or NONE. Empty without Python. */
const id_list *imports_of(const struct analysis *analysis);

static inline bool is_in_import(const struct analysis *analysis, int64_t context)
{
    return imports_of(analysis)->count && imports_of(analysis)->items[context] != NONE;
}
