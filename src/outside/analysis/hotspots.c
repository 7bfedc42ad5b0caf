#include "analysis/hotspots.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* A thread's last few samples have no level yet, and follow the others of their row. */
static void spread_unclassified(struct weight *weight)
{
    double classified = 0;
    for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
        classified += weight->by_level[level];
    for (int level = 0; weight->cpu > 0 && level < BUSY_LEVEL_COUNT; level++)
        weight->by_level[level] = share_of(weight->by_level[level], classified) * weight->cpu;
}

struct hotspot_row function_row(const struct result *result, int64_t function)
{
    static const char *const kinds[FUNCTION_KIND_COUNT] = {"code", "mpi", "openmp", "other", "gpu"};
    const struct result_function *stored = &result->functions.items[function];
    return (struct hotspot_row){.place = function_place(result, function),
                                .module = result->modules.items[stored->module].path,
                                .kind = kinds[stored->kind],
                                .function = function,
                                .parent = NONE};
}

void hotspot_finish(const struct analysis *analysis, struct hotspot_row *row)
{
    const struct weight *total = &weights_of(analysis)->total;
    struct weight *self = &row->self;
    row->self_share = share_of(self->cpu, total->cpu);
    row->total_share = share_of(row->total_s, total->cpu);
    row->self_error_s = sampling_error_of(analysis, self);
    spread_unclassified(self);
    row->work = work_figures(analysis, &row->counted, analysis->region);
    row->calls = row->counted.calls > 0 ? row->counted.calls : NONE;
}

static int compare_by_self(const void *left, const void *right)
{
    const struct hotspot_row *a = left, *b = right;
    if (a->self.cpu != b->self.cpu)
        return COMPARE(b->self.cpu, a->self.cpu);
    if (a->total_s != b->total_s)
        return COMPARE(b->total_s, a->total_s);
    return a->work.instructions != b->work.instructions
               ? COMPARE(b->work.instructions, a->work.instructions)
               : strcmp(a->place.function, b->place.function);
}

struct grouping {
    struct map_key (*key)(const struct result *result, const struct result_context *context);
    struct hotspot_row (*row)(const struct result *result, const struct result_context *context);
};

static int64_t *assign_rows(const struct result *result, struct grouping grouping,
                            struct hotspot_rows *rows)
{
    struct map known = {0};
    int64_t *row_of = NEW(int64_t, result->contexts.count);
    LIST_EACH (context, result->contexts) {
        const struct hotspot_row *row =
            LIST_AT(*rows, &known, grouping.key(result, context), grouping.row(result, context));
        row_of[context - result->contexts.items] = row - rows->items;
    }
    map_free(&known);
    return row_of;
}

/* A row that is on a path twice, as in recursion, gets the path's time once. */
static struct hotspot_rows flatten(const struct analysis *analysis, struct grouping grouping)
{
    const struct result *result = analysis->result;
    struct hotspot_rows all = {0}, used = {0};
    int64_t *row_of = assign_rows(result, grouping, &all), *last_path = NEW(int64_t, all.count);
    for (int64_t leaf = 0; all.items && leaf < (int64_t)result->contexts.count; leaf++) {
        const struct weight *weight = &weights_of(analysis)->of[leaf];
        weight_add(&all.items[row_of[leaf]].self, weight);
        if (counts_of(analysis)->of)
            counted_add(&all.items[row_of[leaf]].counted, &counts_of(analysis)->of[leaf]);
        for (int64_t at = leaf; weight->cpu > 0 && at != NONE;
             at = result->contexts.items[at].parent) {
            if (last_path[row_of[at]] != leaf + 1)
                all.items[row_of[at]].total_s += weight->cpu;
            last_path[row_of[at]] = leaf + 1;
        }
    }
    LIST_EACH (row, all) {
        hotspot_finish(analysis, row);
        if (row->total_s > 0 || row->work.instructions != NONE)
            *LIST_ADD(used) = *row;
    }
    LIST_SORT(used, compare_by_self);
    free(all.items);
    free(last_path);
    free(row_of);
    return used;
}

static struct map_key function_key(const struct result *result,
                                   const struct result_context *context)
{
    (void)result;
    return KEY(context->function);
}

static struct hotspot_row function_of(const struct result *result,
                                      const struct result_context *context)
{
    return function_row(result, context->function);
}

static struct map_key module_key(const struct result *result, const struct result_context *context)
{
    return KEY(result->functions.items[context->function].module);
}

static struct hotspot_row module_of(const struct result *result,
                                    const struct result_context *context)
{
    struct hotspot_row row = function_row(result, context->function);
    row.place = (struct place){path_base(row.module), NULL, NONE};
    return row;
}

static struct map_key line_key(const struct result *result, const struct result_context *context)
{
    (void)result;
    return KEY(context->function, context->file, context->line);
}

static struct hotspot_row line_of(const struct result *result, const struct result_context *context)
{
    struct hotspot_row row = function_row(result, context->function);
    row.place = place_at(result, context->function, context->file, context->line);
    return row;
}

void add_functions_without_time(const struct analysis *analysis, struct hotspot_rows *rows,
                                const bool *is_marked)
{
    const struct result *result = analysis->result;
    bool *has_row = NEW(bool, result->functions.count);
    LIST_EACH (row, *rows)
        has_row[row->function] = true;
    for (int64_t function = 0; function < (int64_t)result->functions.count; function++) {
        if (!is_marked[function] || has_row[function])
            continue;
        struct hotspot_row *row = LIST_ADD(*rows);
        *row = function_row(result, function);
        hotspot_finish(analysis, row);
    }
    free(has_row);
}

static void list_functions(const struct analysis *analysis, struct hotspot_rows *rows)
{
    *rows = flatten(analysis, (struct grouping){function_key, function_of});
    EACH_SOURCE (source)
        if (source->describe_functions)
            source->describe_functions(analysis, rows);
}
ANALYSIS_LIST(struct hotspot_rows, functions_of, list_functions)

static void list_modules(const struct analysis *analysis, struct hotspot_rows *rows)
{
    *rows = flatten(analysis, (struct grouping){module_key, module_of});
}
ANALYSIS_LIST(struct hotspot_rows, modules_of, list_modules)

static void list_lines(const struct analysis *analysis, struct hotspot_rows *rows)
{
    const struct result *result = analysis->result;
    struct map texts = {0};
    LIST_EACH (line, result->source_lines)
        *map_at(&texts, TEXT_KEY(result->files.items[line->file].path, line->line)) =
            line - result->source_lines.items;
    *rows = flatten(analysis, (struct grouping){line_key, line_of});
    LIST_EACH (row, *rows) {
        int64_t found = map_get(&texts, TEXT_KEY(row->place.file, row->place.line));
        const char *text = found == NONE ? NULL : result->source_lines.items[found].text;
        row->source = text ? text + strspn(text, " \t") : NULL;
    }
    map_free(&texts);
}
ANALYSIS_LIST(struct hotspot_rows, lines_of, list_lines)
