/* RFC 4180, with an empty field for what was not measured. */
#include <stdlib.h>

#include "base/text.h"
#include "report/report.h"
#include "sources/cpu/cpu.h"

static void print_text(FILE *stream, const char *text)
{
    char *field = text_for_csv(text, false);
    fputs(field, stream);
    free(field);
}

static void print_cell(FILE *stream, const struct table *table, size_t row,
                       const struct column *column)
{
    const void *cell = table_cell(table, row, column);
    if (!table_has_value(table, row, column) || column->type == COLUMN_EVENTS)
        return;
    if (column_is_text(column))
        print_text(stream, *(const char *const *)cell);
    else if (column_is_integer(column))
        fprintf(stream, "%ld", *(const int64_t *)cell);
    else
        fprintf(stream, "%.15g", *(const double *)cell);
}

void report_csv(const struct report *report)
{
    struct table table =
        *analysis_get(report->analysis, report->view ? report->view : &functions_view);
    for (const struct column *column = table.columns; column->key; column++) {
        print_text(report->stream, column->key);
        fputc(column[1].key ? ',' : '\n', report->stream);
    }
    for (size_t row = 0; row < table.count; row++) {
        for (const struct column *column = table.columns; column->key; column++) {
            print_cell(report->stream, &table, row, column);
            fputc(column[1].key ? ',' : '\n', report->stream);
        }
    }
}
