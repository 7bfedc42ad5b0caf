#include "analysis/places.h"

#include "base/text.h"

struct place place_at(const struct result *result, int64_t function, int64_t file, int64_t line)
{
    return (struct place){result->functions.items[function].name,
                          file == NONE ? NULL : result->files.items[file].path, line};
}

struct place function_place(const struct result *result, int64_t function)
{
    const struct result_function *stored = &result->functions.items[function];
    return place_at(result, function, stored->file, stored->line);
}

struct place context_place(const struct result *result, int64_t context)
{
    if (context == NONE)
        return NOWHERE;
    const struct result_context *stored = &result->contexts.items[context];
    return place_at(result, stored->function, stored->file, stored->line);
}

const char *place_text(const struct analysis *analysis, struct place place)
{
    return place.file && place.line != NONE ? analysis_text(analysis, "%s (%s:%ld)", place.function,
                                                            path_base(place.file), place.line)
                                            : place.function;
}

int64_t code_context(const struct result *result, int64_t context)
{
    while (context != NONE &&
           result->functions.items[result->contexts.items[context].function].kind != FUNCTION_CODE)
        context = result->contexts.items[context].parent;
    return context;
}

bool is_counted_thread(const struct result *result, int64_t thread)
{
    const struct result_thread *row = &result->threads.items[thread];
    const struct result_pool *pool = result_pool_of(result, row->process);
    return row->role != ROLE_OTHER &&
           (pool ? pool->first_rank : result->processes.items[row->process].job) != NONE;
}

bool is_system_library(const struct result *result, int64_t function)
{
    static const char *const prefixes[] = {
        "libc.",       "libc-",       "libm.",      "libm-",     "libmvec",
        "linux-vdso",  "libpthread",  "ld-",        "libstdc++", "libgfortran",
        "libgomp",     "libomp",      "libcublas",  "libcufft",  "libcudnn",
        "libcusparse", "libcusolver", "librocblas", "librocfft"};
    const char *name =
        path_base(result->modules.items[result->functions.items[function].module].path);
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return true;
    return false;
}

int64_t editable_context(const struct result *result, int64_t leaf)
{
    int64_t first = code_context(result, leaf);
    for (int64_t at = first; at != NONE;
         at = code_context(result, result->contexts.items[at].parent))
        if (!is_system_library(result, result->contexts.items[at].function))
            return at;
    return first;
}
