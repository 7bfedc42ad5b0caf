/* Row by row, so that a large table never exists as one JSON value. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/conclusion_views.h"
#include "analysis/shapes.h"
#include "base/text.h"
#include "live/live.h"
#include "passes/advice/advice.h"
#include "passes/advice/patch.h"
#include "passes/roofline/roofline.h"
#include "report/report.h"

#define JSON_FORMAT 1

/* Groups may share an event. */
static json_t *events_of(const struct event_figures *figures)
{
    json_t *object = json_object();
    for (size_t i = 0; figures->labels[i].name; i++)
        if (!json_is_real(json_object_get(object, figures->labels[i].name)))
            json_object_set_new(object, figures->labels[i].name,
                                isfinite(figures->counts[i]) ? json_real(figures->counts[i])
                                                             : json_null());
    return object;
}

static json_t *words_of(const char *text)
{
    json_t *words = json_array();
    for (size_t length; (length = strcspn(text, " ")); text += length + !!text[length])
        json_array_append_new(words, json_stringn(text, length));
    return words;
}

static json_t *value_of(const struct table *table, size_t row, const struct column *column)
{
    const void *cell = table_cell(table, row, column);
    if (!table_has_value(table, row, column))
        return json_null();
    if (column->type == COLUMN_EVENTS)
        return events_of(cell);
    if (column->type == COLUMN_WORDS)
        return words_of(*(const char *const *)cell);
    if (column_is_text(column))
        return json_string(*(const char *const *)cell);
    if (column->type == COLUMN_FLAG || column->type == COLUMN_WHOLE)
        return json_boolean(*(const int64_t *)cell);
    return column_is_integer(column) ? json_integer(*(const int64_t *)cell)
                                     : json_real(*(const double *)cell);
}

static void set_nested(json_t *object, const char *key, json_t *value)
{
    const char *dot = strchr(key, '.');
    if (dot) {
        char *outer = text_format("%.*s", (int)(dot - key), key);
        if (!json_object_get(object, outer))
            json_object_set_new(object, outer, json_object());
        object = json_object_get(object, outer);
        free(outer);
    }
    json_object_set_new(object, dot ? dot + 1 : key, value);
}

/* A table of one column is a list of plain values. */
static json_t *row_of(const struct table *table, size_t row)
{
    if (!table->columns[1].key)
        return value_of(table, row, table->columns);
    json_t *object = json_object();
    for (const struct column *column = table->columns; column->key; column++)
        set_nested(object, column->key, value_of(table, row, column));
    return object;
}

static void print(FILE *stream, json_t *owned)
{
    json_dumpf(memory_check(owned), stream, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(owned);
}

static void add_source(json_t *sources, char *owned_key, const char *source)
{
    if (source)
        json_object_set_new(sources, owned_key, json_string(source));
    free(owned_key);
}

static void add_sources(json_t *sources, const struct table *table)
{
    for (const struct column *column = table->columns; column->key; column++) {
        const struct event_figures *events =
            column->type == COLUMN_EVENTS && table->count ? table_cell(table, 0, column) : NULL;
        add_source(sources, text_format("%s.%s", table->name, column->key), column->source);
        for (size_t i = 0; events && events->counts && events->labels[i].name; i++)
            add_source(sources,
                       text_format("%s.%s.%s", table->name, column->key, events->labels[i].name),
                       events->labels[i].source);
    }
}

static void print_table(FILE *stream, struct table table, json_t *sources)
{
    fprintf(stream, ",\n\"%s\": [", table.name);
    for (size_t row = 0; row < table.count; row++) {
        fputs(row ? ",\n  " : "\n  ", stream);
        print(stream, row_of(&table, row));
    }
    fputs(table.count ? "\n]" : "]", stream);
    add_sources(sources, &table);
}

static void nest_table(json_t *object, struct table table)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < table.count; row++)
        json_array_append_new(rows, row_of(&table, row));
    const char *dot = strchr(table.name, '.');
    json_object_set_new(object, dot ? dot + 1 : table.name, rows);
}

static json_t *machine_of(const struct analysis *analysis)
{
    struct table machine = *analysis_get(analysis, &topology_view);
    if (!machine.count)
        return json_null();
    json_t *object = row_of(&machine, 0);
    nest_table(object, *analysis_get(analysis, &machine_view));
    return object;
}

void report_machine_json(const struct report *report)
{
    print(report->stream, machine_of(report->analysis));
    fputc('\n', report->stream);
}

static bool is_printed(const struct report *report, const struct view *view)
{
    if (!report->view)
        return !(view->left_out_of & JSON);
    return (view == report->view && view != &machine_view) || view == &warnings_view ||
           view == &warning_codes_view;
}

/* A table that cannot be cut as the query asks is null. */
static void print_view(const struct report *report, const struct view *view, json_t *sources)
{
    const struct table *table = shown_table(report->analysis, view);
    if (view_follows(view, &report->analysis->query) || view == &warnings_view ||
        view == &warning_codes_view)
        print_table(report->stream, *table, sources);
    else
        fprintf(report->stream, ",\n\"%s\": null", table->name);
}

void report_json(const struct report *report)
{
    FILE *stream = report->stream;
    json_t *sources = json_object();
    struct table run = *analysis_get(report->analysis, &run_view);
    fprintf(stream, "{\n\"format\": %d,\n\"run\": ", JSON_FORMAT);
    print(stream, row_of(&run, 0));
    add_sources(sources, &run);
    EACH_VIEW (view)
        if (is_printed(report, view))
            print_view(report, view, sources);
    if (!report->view || report->view == &machine_view) {
        fputs(",\n\"machine\": ", stream);
        print(stream, machine_of(report->analysis));
        struct table roofs = *analysis_get(report->analysis, &machine_view);
        add_sources(sources, &roofs);
    }
    if (!report->view || report->view == &advice_view) {
        struct table patch = patch_table(report->analysis);
        fputs(",\n\"patch\": ", stream);
        print(stream, patch.count ? row_of(&patch, 0) : json_null());
        add_sources(sources, &patch);
    }
    fputs(",\n\"sources\": ", stream);
    print(stream, sources);
    fputs("\n}\n", stream);
}

void report_tables_json(FILE *stream, const char *members, const struct table *tables, size_t count)
{
    json_t *sources = json_object();
    fprintf(stream, "{\n\"format\": %d%s", JSON_FORMAT, members);
    for (size_t i = 0; i < count; i++)
        print_table(stream, tables[i], sources);
    fputs(",\n\"sources\": ", stream);
    print(stream, sources);
    fputs("\n}\n", stream);
}

void report_live_json(const struct live_view *view, FILE *stream)
{
    json_t *jobs = json_array();
    LIST_EACH (job, view->jobs) {
        struct table summary = live_job_table(job);
        json_t *object = row_of(&summary, 0);
        nest_table(object, live_ranks_table(job));
        nest_table(object, live_functions_table(job));
        nest_table(object, hang_table(&job->hang));
        json_array_append_new(jobs, object);
    }
    print(stream, json_pack("{s:i,s:o}", "format", JSON_FORMAT, "jobs", jobs));
    fputc('\n', stream);
}
