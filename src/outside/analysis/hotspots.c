/* The flat views: CPU time by function, module and line. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"

void weight_add(struct weight *sum, const struct weight *part)
{
    sum->samples = add_counts(sum->samples, part->samples);
    sum->cpu += part->cpu;
    sum->useful += part->useful;
    sum->blocked += part->blocked;
    sum->doubt += part->doubt;
    sum->covered += part->covered;
    sum->covered_samples = add_counts(sum->covered_samples, part->covered_samples);
    for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
        sum->by_level[level] += part->by_level[level];
}

/* A thread's last few samples have no level yet, and follow the others of their row. */
static void spread_unclassified(struct weight *weight)
{
    double classified = 0;
    for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
        classified += weight->by_level[level];
    for (int level = 0; weight->cpu > 0 && level < BUSY_LEVEL_COUNT; level++)
        weight->by_level[level] = share_of(weight->by_level[level], classified) * weight->cpu;
}

void weigh_contexts(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    analysis->weights = NEW(struct weight, result->contexts.count);
    LIST_EACH (sample, result->samples) {
        if (!selects(analysis, sample->thread, sample->region_set))
            continue;
        struct weight weight = {
            .samples = sample->count,
            .cpu = seconds(sample->cpu),
            .useful = state_is_useful(sample->state) ? seconds(sample->cpu) : 0,
            .blocked = seconds(sample->blocked),
            .doubt = result->runs.items->kind == RUN_CORRECTED ? seconds(sample->doubt) : 0};
        for (int level = 0; level < BUSY_LEVEL_COUNT; level++)
            weight.by_level[level] = seconds(sample->by_level[level]);
        if (weight.useful > 0 &&
            !result->functions.items[result->contexts.items[sample->context].function]
                 .work_differs &&
            is_covered(analysis, sample->thread, sample->region_set)) {
            weight.covered = weight.useful;
            weight.covered_samples = weight.samples;
        }
        weight_add(&analysis->weights[sample->context], &weight);
        weight_add(&analysis->total, &weight);
    }
}

struct hotspot_row function_row(const struct result *result, int64_t function)
{
    static const char *const kinds[FUNCTION_KIND_COUNT] = {"code", "mpi", "openmp", "other", "gpu"};
    const struct result_function *stored = &result->functions.items[function];
    return (struct hotspot_row){.place = place_at(result, function, stored->file, stored->line),
                                .module = result->modules.items[stored->module].path,
                                .kind = kinds[stored->kind],
                                .function = function,
                                .parent = NONE};
}

/* The binomial 95% bound, and what correcting has left. */
double sampling_error_of(const struct analysis *analysis, const struct weight *part)
{
    const struct weight *total = &analysis->total;
    double share = share_of((double)part->samples, (double)total->samples);
    return part->samples > 0
               ? 1.96 * total->cpu * sqrt(share * (1 - share) / (double)total->samples) +
                     part->doubt
               : NAN;
}

void hotspot_finish(const struct analysis *analysis, struct hotspot_row *row)
{
    const struct weight *total = &analysis->total;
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
                            hotspot_list *rows)
{
    struct map known = {0};
    int64_t *row_of = NEW(int64_t, result->contexts.count);
    LIST_EACH (context, result->contexts) {
        int64_t *row = map_at(&known, grouping.key(result, context));
        if (*row == NONE) {
            *row = (int64_t)rows->count;
            *LIST_ADD(*rows) = grouping.row(result, context);
        }
        row_of[context - result->contexts.items] = *row;
    }
    map_free(&known);
    return row_of;
}

/* A row that is on a path twice, as in recursion, gets the path's time once. */
static hotspot_list flatten(const struct analysis *analysis, struct grouping grouping)
{
    const struct result *result = analysis->result;
    hotspot_list all = {0}, used = {0};
    int64_t *row_of = assign_rows(result, grouping, &all), *last_path = NEW(int64_t, all.count);
    for (int64_t leaf = 0; all.items && leaf < (int64_t)result->contexts.count; leaf++) {
        const struct weight *weight = &analysis->weights[leaf];
        weight_add(&all.items[row_of[leaf]].self, weight);
        if (analysis->counts)
            counted_add(&all.items[row_of[leaf]].counted, &analysis->counts[leaf]);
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

/* Functions that got no timed sample, but overflows or calls, come last. Timers know no regions. */
static void add_unsampled(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    int64_t *calls = NEW(int64_t, result->functions.count);
    bool *is_due = NEW(bool, result->functions.count);
    LIST_EACH (sample, result->event_samples)
        is_due[result->contexts.items[sample->context].function] |=
            selects(analysis, sample->thread, sample->region_set);
    LIST_EACH (path, result->timer_paths) {
        int64_t function = result->timers.items[path->timer].function;
        if (function != NONE && analysis->region == NONE && !analysis->counts &&
            selects_thread(analysis, path->thread))
            calls[function] = count_add(calls[function], path->calls, 1);
    }
    LIST_EACH (row, analysis->functions) {
        row->calls = calls[row->function] ? calls[row->function] : row->calls;
        calls[row->function] = is_due[row->function] = 0;
    }
    for (int64_t function = 0; function < (int64_t)result->functions.count; function++) {
        if (!calls[function] && !is_due[function])
            continue;
        struct hotspot_row row = function_row(result, function);
        row.counted.calls = calls[function];
        hotspot_finish(analysis, &row);
        *LIST_ADD(analysis->functions) = row;
    }
    free(calls);
    free(is_due);
}

void analyse_functions(struct analysis *analysis)
{
    analysis->functions = flatten(analysis, (struct grouping){function_key, function_of});
    add_unsampled(analysis);
}

static void attach_source_text(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct map texts = {0};
    LIST_EACH (line, result->source_lines)
        *map_at(&texts, TEXT_KEY(result->files.items[line->file].path, line->line)) =
            line - result->source_lines.items;
    LIST_EACH (row, analysis->lines) {
        int64_t found = map_get(&texts, TEXT_KEY(row->place.file, row->place.line));
        const char *text = found == NONE ? NULL : result->source_lines.items[found].text;
        row->source = text ? text + strspn(text, " \t") : NULL;
    }
    map_free(&texts);
}

#define ROW struct hotspot_row
#define TIMES                                                                                  \
    COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),                                   \
        COLUMN(self_share, "", SHARE, SAMPLED), COLUMN(self_error_s, "+-", SECONDS, MODELLED), \
        COLUMN(total_s, "Total", SECONDS, SAMPLED), COLUMN(total_share, NULL, SHARE, SAMPLED)
#define LEVELS(idle, poor, ok, ideal, over)                                                   \
    COLUMN_AS("utilisation.idle_s", self.by_level[BUSY_IDLE], idle, SECONDS, SAMPLED),        \
        COLUMN_AS("utilisation.poor_s", self.by_level[BUSY_POOR], poor, SECONDS, SAMPLED),    \
        COLUMN_AS("utilisation.ok_s", self.by_level[BUSY_OK], ok, SECONDS, SAMPLED),          \
        COLUMN_AS("utilisation.ideal_s", self.by_level[BUSY_IDEAL], ideal, SECONDS, SAMPLED), \
        COLUMN_AS("utilisation.over_s", self.by_level[BUSY_OVER], over, SECONDS, SAMPLED)
#define LEGEND "CPU time over all threads. +- is the 95% sampling error of Self."
#define NO_SAMPLES "No CPU time was recorded."

struct table functions_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        TIMES,
        COLUMN(module, "Module", PATH, NULL),
        COLUMN_AS("file", place.file, "Source", PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        COLUMN(kind, NULL, TEXT, NULL),
        COLUMN_AS("useful_s", self.useful, NULL, SECONDS, SAMPLED),
        COLUMN_AS("samples", self.samples, NULL, COUNT, NULL),
        LEVELS(NULL, NULL, NULL, NULL, NULL),
        COLUMN(calls, NULL, AMOUNT, COUNTED),
        MAIN_WORK_COLUMNS("FLOPs", NULL, NULL),
        COLUMN(events, NULL, EVENTS, NULL),
        OTHER_WORK_COLUMNS(NULL, NULL, NULL, NULL),
        COUNT_ERROR_COLUMN,
        {0},
    };
    return TABLE_OF("functions", analysis->functions, columns, LEGEND, NO_SAMPLES);
}

struct table utilisation_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),
        LEVELS("Idle", "Poor", "Ok", "Ideal", "Over"),
        {0},
    };
    return TABLE_OF(
        "utilisation", analysis->functions, columns,
        "Self CPU time by the share of the node's cores that did useful work meanwhile: "
        "none, up to 50%, up to 85%, about all, and more threads than CPUs.",
        NO_SAMPLES);
}

struct table modules_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Module", NAME, NULL),
        TIMES,
        COLUMN_AS("path", module, NULL, PATH, NULL),
        MAIN_WORK_COLUMNS("FLOPs", "Int ops", "Bytes"),
        OTHER_WORK_COLUMNS(NULL, NULL, NULL, NULL),
        COUNT_ERROR_COLUMN,
        {0},
    };
    if (!analysis->modules.count)
        analysis->modules = flatten(analysis, (struct grouping){module_key, module_of});
    return TABLE_OF("modules", analysis->modules, columns, LEGEND, NO_SAMPLES);
}

struct table lines_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("function", place.function, "Function", NAME, NULL),
        COLUMN_AS("file", place.file, "Source", PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        TIMES,
        COLUMN_AS("text", source, "Text", TEXT, NULL),
        MAIN_WORK_COLUMNS(NULL, NULL, NULL),
        WORK_COLUMN(instructions, NULL, AMOUNT),
        WHOLE_COLUMN,
        {0},
    };
    if (!analysis->lines.count) {
        analysis->lines = flatten(analysis, (struct grouping){line_key, line_of});
        attach_source_text(analysis);
    }
    return TABLE_OF("lines", analysis->lines, columns, LEGEND, NO_SAMPLES);
}
