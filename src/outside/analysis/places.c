#include "analysis/places.h"

#include <stdlib.h>
#include <string.h>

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

bool is_counted_thread(const struct result *result, int64_t thread)
{
    const struct result_thread *row = &result->threads.items[thread];
    const struct result_pool *pool = result_pool_of(result, row->process);
    return row->role != ROLE_OTHER &&
           (pool ? pool->first_rank : result->processes.items[row->process].job) != NONE;
}

struct place site_place(const struct result *result, const struct result_site *site)
{
    return place_at(result, site->function, site->file, site->line);
}

struct place calling_place(const struct result *result, int64_t leaf)
{
    return context_place(result, leaf == NONE ? NONE : editable_context(result, leaf));
}

const bool *contexts_under(const struct analysis *analysis, const char *pattern)
{
    const struct result *result = analysis->result;
    enum { OF_USER, OF_LIBRARY, MATCHES };
    uint8_t *kinds = NEW(uint8_t, result->functions.count);
    bool *is_under = analysis_new(analysis, result->contexts.count, sizeof *is_under);
    for (int64_t id = 0; id < (int64_t)result->functions.count; id++)
        kinds[id] = text_matches(result->functions.items[id].name, pattern, 0) ? MATCHES
                    : is_library_code(result, id)                              ? OF_LIBRARY
                                                                               : OF_USER;
    LIST_EACH (context, result->contexts)
        is_under[context - result->contexts.items] =
            kinds[context->function] == MATCHES ||
            (kinds[context->function] == OF_LIBRARY && context->parent != NONE &&
             is_under[context->parent]);
    free(kinds);
    return is_under;
}

/* What runs as the user's own module is imported is the program itself. */
static void find_imports(const struct analysis *analysis, id_list *imports)
{
    const struct result *result = analysis->result;
    bool has_scripts = false;
    LIST_EACH (module, result->modules)
        has_scripts |= !strcmp(module->path, PYTHON_NAME);
    for (int64_t id = 0; has_scripts && id < (int64_t)result->contexts.count; id++) {
        const struct result_context *context = &result->contexts.items[id];
        int64_t outer = context->parent == NONE ? NONE : imports->items[context->parent];
        const char *file = outer == NONE ? NULL : context_place(result, id).file;
        if (file && file[0] != '<' && is_script(result, context->function) &&
            is_own_code(result, context->function))
            outer = NONE;
        *LIST_ADD(*imports) = outer == NONE && is_import(result, context->function) ? id : outer;
    }
}
ANALYSIS_LIST(id_list, imports_of, find_imports)
