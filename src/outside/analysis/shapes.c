#include "analysis/shapes.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/places.h"
#include "analysis/short_names.h"
#include "base/text.h"

/* The copy borrows all but the list of functions, which has room for that many more. */
static struct result *copy_functions(const struct analysis *analysis, const struct result *result,
                                     size_t more)
{
    struct result *copy = analysis_new(analysis, 1, sizeof *copy);
    *copy = *result;
    copy->functions.items =
        analysis_new(analysis, result->functions.count + more, sizeof *copy->functions.items);
    for (size_t i = 0; i < result->functions.count; i++)
        copy->functions.items[i] = result->functions.items[i];
    return copy;
}

static const char **short_names_of(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    const char **names = analysis_new(analysis, result->functions.count, sizeof *names);
    for (size_t i = 0; i < result->functions.count; i++)
        names[i] = result->functions.items[i].name;
    shorten_names(analysis, names, result->functions.count);
    return names;
}

static const char *construct_name(const struct analysis *analysis, const char *function,
                                  const struct result_context *context)
{
    const char *kind = "omp";
    LIST_EACH (site, analysis->result->sites)
        if (site->construct != CONSTRUCT_MPI && site->function == context->function &&
            site->line == context->construct)
            kind = site->construct == CONSTRUCT_TASK ? "task" : "parallel";
    return analysis_text(analysis, "%s::%s@%ld", function, kind, context->construct);
}

/* A function goes by its whole name, or by any that a report shows. */
static bool is_named(const struct analysis *analysis, const struct result_context *context,
                     const char *short_name)
{
    const char *wanted = analysis->query.under;
    return !strcmp(analysis->result->functions.items[context->function].name, wanted) ||
           !strcmp(short_name, wanted) ||
           (context->construct && text_starts_with(wanted, short_name) &&
            !strcmp(construct_name(analysis, short_name, context), wanted));
}

static bool select_function(struct analysis *analysis, const char **short_names,
                            struct error *error)
{
    const struct result *result = analysis->result;
    bool *is_under = analysis_new(analysis, result->contexts.count, sizeof *is_under),
         has_any = false;
    LIST_EACH (context, result->contexts)
        has_any |= is_under[context - result->contexts.items] =
            (context->parent != NONE && is_under[context->parent]) ||
            is_named(analysis, context, short_names[context->function]);
    analysis->is_under = is_under;
    if (has_any)
        return true;
    struct nearest nearest = {.wanted = analysis->query.under};
    LIST_EACH (context, result->contexts)
        if (strlen(short_names[context->function]) < 200)
            nearest_consider(&nearest, short_names[context->function]);
    return fail(
        error,
        "no call path of this run has a function \"%.200s\"%s%s%s The functions view lists them",
        analysis->query.under, nearest.found ? "; did you mean \"" : ".",
        nearest.found ? nearest.found : "", nearest.found ? "\"?" : "");
}

static bool select_stretch(struct analysis *analysis, struct error *error)
{
    double elapsed = seconds(analysis->result->runs.items->elapsed);
    if (!analysis->result->moments.count)
        return fail(error,
                    "this result does not say when its samples were taken; --from and --to need "
                    "one that this version's `eaves run` made, without --count");
    if (analysis->query.from >= elapsed)
        return fail(error, "the run lasted only %s; give --from an earlier time",
                    duration_text(analysis, elapsed));
    analysis->query.to = fmin(analysis->query.to, elapsed);
    return true;
}

bool shapes_prepare(struct analysis *analysis, struct error *error)
{
    struct query *query = &analysis->query;
    const char **names = query->shortens_names || query->under ? short_names_of(analysis) : NULL;
    if (query->under) {
        query->under = analysis_keep(analysis, text_valid(query->under));
        if (!select_function(analysis, names, error))
            return false;
    }
    if (query->shortens_names) {
        struct result *copy = copy_functions(analysis, analysis->result, 0);
        for (size_t i = 0; i < copy->functions.count; i++)
            copy->functions.items[i].name = (char *)names[i];
        analysis->result = copy;
    }
    return !query->has_stretch || select_stretch(analysis, error);
}

static void name_constructs(const struct analysis *analysis, struct result *copy)
{
    struct map known = {0};
    LIST_EACH (context, copy->contexts) {
        int64_t *id =
            context->construct ? map_at(&known, KEY(context->function, context->construct)) : NULL;
        if (id && *id == NONE) {
            struct result_function body = copy->functions.items[context->function];
            body.name = (char *)construct_name(analysis, body.name, context);
            body.line = context->construct;
            copy->functions.items[ *id = (int64_t)copy->functions.count++] = body;
        }
        context->function = id ? *id : context->function;
    }
    map_free(&known);
}

/* Counts have no callers, so they would stay behind in the functions that are folded away. */
static bool folds(const struct analysis *analysis)
{
    return analysis->query.folding == FOLD_ALWAYS ||
           (analysis->query.folding == FOLD_IN_SUMMARY && analysis->query.is_summary &&
            !result_has_counts(analysis->result));
}

static bool is_kernel_of_library(const struct result *result, int64_t id)
{
    int64_t caller = code_context(result, id);
    return !strcmp(context_name(result, id), GENERATED_NAME) && caller != NONE &&
           (is_script(result, result->contexts.items[caller].function) ||
            called_context(result, caller) != caller);
}

/* What a library calls back hangs from the call that the user made. Calls of MPI keep their rows.
 */
static int64_t *place_contexts(const struct analysis *analysis, struct result *copy)
{
    const struct result *result = analysis->result;
    int64_t *shown_as = analysis_new(analysis, result->contexts.count, sizeof *shown_as);
    for (int64_t id = 0; id < (int64_t)result->contexts.count; id++) {
        struct result_context *context = &copy->contexts.items[id];
        bool is_code = result->functions.items[context->function].kind == FUNCTION_CODE;
        if (!is_code && context->parent != NONE && folds(analysis) &&
            is_kernel_of_library(result, id)) {
            shown_as[id] = shown_as[context->parent];
            continue;
        }
        int64_t called = is_code && folds(analysis) ? called_context(result, id) : id;
        shown_as[id] = !selects_path(analysis, id)      ? NONE
                       : selects_path(analysis, called) ? called
                                                        : id;
        context->parent = context->parent == NONE ? NONE : shown_as[context->parent];
    }
    return shown_as;
}

/* The interpreter's own frames start a path only while it runs no script. */
static bool is_outside_script(const struct result *result, int64_t context)
{
    while (result->contexts.items[context].parent != NONE &&
           !is_script(result, result->contexts.items[context].function))
        context = result->contexts.items[context].parent;
    return is_interpreter(result, result->contexts.items[context].function);
}

static const char *library_label(const struct analysis *analysis, int64_t context)
{
    const struct result *result = analysis->result;
    int64_t id = result->contexts.items[context].function;
    const struct result_function *function = &result->functions.items[id];
    if (function->kind != FUNCTION_CODE)
        return NULL;
    if (imports_of(analysis)->count && is_outside_script(result, context))
        return "[Python's start and exit]";
    return strstr(function->name, "+0x") && is_library_code(result, id)
               ? analysis_text(analysis, "[%s]",
                               path_base(result->modules.items[function->module].path))
               : NULL;
}

/* What is left of libraries after folding, and has no name worth reading, is one row for each. */
static void name_libraries(const struct analysis *analysis, struct result *copy,
                           const int64_t *shown_as)
{
    struct map known = {0};
    for (int64_t id = 0; id < (int64_t)copy->contexts.count; id++) {
        struct result_context *context = &copy->contexts.items[id];
        const char *label = shown_as[id] == id ? library_label(analysis, id) : NULL;
        int64_t *function = label ? map_at(&known, TEXT_KEY(label, 0)) : NULL;
        if (function && *function == NONE)
            copy->functions.items[ *function = (int64_t)copy->functions.count++] =
                (struct result_function){
                    (char *)label, FUNCTION_CODE, copy->functions.items[context->function].module,
                    NONE,          NONE,          .address = NONE};
        if (function)
            *context =
                (struct result_context){context->parent, *function, NONE, NONE, .part = NONE};
    }
    map_free(&known);
}

const struct analysis *hotspots_analysis(const struct analysis *analysis)
{
    const struct query *query = &analysis->query;
    struct analysis *child = analysis_child(analysis);
    size_t count = analysis->result->contexts.count, bodies = 0;
    if (child->cache)
        return child;
    if (analysis->shown_as || (!cuts_of(query) && !folds(analysis) && !query->names_constructs))
        return analysis;
    LIST_EACH (context, analysis->result->contexts)
        bodies += context->construct != 0;
    struct result *copy =
        copy_functions(analysis, analysis->result, bodies + analysis->result->modules.count + 1);
    copy->contexts.items = analysis_new(analysis, count, sizeof *copy->contexts.items);
    for (size_t i = 0; i < count; i++)
        copy->contexts.items[i] = analysis->result->contexts.items[i];
    if (cuts_of(query) || folds(analysis))
        copy->work.count = copy->event_samples.count = 0;
    *child = *analysis;
    child->shown_as = place_contexts(analysis, copy);
    child->result = copy;
    child->cache = analysis_cache_new();
    if (folds(analysis))
        name_libraries(analysis, copy, child->shown_as);
    if (query->names_constructs)
        name_constructs(analysis, copy);
    return child;
}

const char *cut_text(const struct analysis *analysis)
{
    const struct query *query = &analysis->query;
    char *text = NULL;
    if (query->under)
        text_append(&text, "under %s", query->under);
    if (query->has_stretch)
        text_append(&text, "%sfrom %s to %s", text ? ", " : "",
                    duration_text(analysis, query->from), duration_text(analysis, query->to));
    return analysis_keep(analysis, text);
}
