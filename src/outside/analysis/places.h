/* Places in the code, and whose code and threads they are. Text belongs to the result or the
 * analysis. */
#pragma once

#include "analysis/analysis.h"

struct place place_at(const struct result *result, int64_t function, int64_t file, int64_t line);

/* "main (app.c:12)", or "main". */
const char *place_text(const struct analysis *analysis, struct place place);

/* The context itself if it is the program's code, else the nearest caller that is; or NONE. */
int64_t code_context(const struct result *result, int64_t context);

/* Whether a function is in libc, a language's runtime or the like. */
bool is_system_library(const struct result *result, int64_t function);

/* Nobody will edit memcpy: the place to act is where the program calls it. NONE if no code. */
int64_t editable_context(const struct result *result, int64_t leaf);

/* Whether a thread's time is in the efficiencies. */
bool is_counted_thread(const struct result *result, int64_t thread);

/* Where the function starts. */
struct place function_place(const struct result *result, int64_t function);
/* NOWHERE for NONE. */
struct place context_place(const struct result *result, int64_t context);
