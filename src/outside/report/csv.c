/* RFC 4180, with an empty field for what was not measured. */
#include <stdlib.h>

#include "analysis/shapes.h"
#include "base/text.h"
#include "report/report.h"
#include "sources/cpu/cpu.h"

static void print_text(FILE *stream, const char *text)
{
    char *field = text_for_csv(text, false);
    fputs(field, stream);
    free(field);
}

/* As NAME=COUNT;NAME=COUNT, of those that have one. */
static void print_events(FILE *stream, const struct event_figures *events)
{
    struct map printed = {0};
    char *text = text_copy("");
    for (size_t i = 0; events->labels[i].name; i++)
        if (isfinite(events->counts[i]) &&
            !++*map_at(&printed, TEXT_KEY(events->labels[i].name, 0)))
            text_append(&text, "%s%s=%.15g", *text ? ";" : "", events->labels[i].name,
                        events->counts[i]);
    if (*text)
        print_text(stream, text);
    free(text);
    map_free(&printed);
}

static void print_cell(FILE *stream, const struct table *table, size_t row,
                       const struct column *column)
{
    const void *cell = table_cell(table, row, column);
    if (!table_has_value(table, row, column))
        return;
    if (column->type == COLUMN_EVENTS)
        print_events(stream, cell);
    else if (column_is_text(column))
        print_text(stream, *(const char *const *)cell);
    else if (column_is_integer(column))
        fprintf(stream, "%ld", *(const int64_t *)cell);
    else
        fprintf(stream, "%.15g", *(const double *)cell);
}

void report_table_csv(FILE *stream, struct table table)
{
    for (const struct column *column = table.columns; column->key; column++) {
        print_text(stream, column->key);
        fputc(column[1].key ? ',' : '\n', stream);
    }
    for (size_t row = 0; row < table.count; row++) {
        for (const struct column *column = table.columns; column->key; column++) {
            print_cell(stream, &table, row, column);
            fputc(column[1].key ? ',' : '\n', stream);
        }
    }
}

void report_csv(const struct report *report)
{
    const struct view *view = report->view ? report->view : &functions_view;
    report_table_csv(report->stream, *shown_table(report->analysis, view));
}
