/* Any table as aligned columns. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/page.h"

#define GAP 2
#define NARROWEST_TEXT 12
#define DEEPEST_INDENT 40

struct shown_column {
    const struct column *column;
    text_list cells; /* the heading, then the rows */
    size_t width;
};
typedef LIST(struct shown_column) column_list;

static int64_t integer_at(const struct table *table, size_t row, const char *key)
{
    const struct column *column = table_column(table, key);
    return column ? *(const int64_t *)table_cell(table, row, column) : NONE;
}

static char *format_text(const struct table *table, size_t row, const struct column *column)
{
    const char *text = *(const char *const *)table_cell(table, row, column);
    int64_t line = strcmp(column->key, "file") ? NONE : integer_at(table, row, "line");
    char *cell = text_for_terminal(column->type == COLUMN_PATH ? path_base(text) : text);
    if (line != NONE)
        text_append(&cell, ":%ld", line);
    return cell;
}

static char *format_cell(const struct table *table, size_t row, const struct column *column)
{
    const void *cell = table_cell(table, row, column);
    if (!table_has_value(table, row, column))
        return text_copy(
            column_is_text(column) || table->leaves_blanks || column->type == COLUMN_WHOLE ? ""
            : column->type == COLUMN_ID                                                    ? "-"
                                                                                           : "n/a");
    if (column_is_text(column))
        return format_text(table, row, column);
    if (column->type == COLUMN_BYTES)
        return text_bytes(*(const int64_t *)cell);
    if (column->type == COLUMN_AMOUNT)
        return text_number((double)*(const int64_t *)cell);
    if (column->type == COLUMN_WHOLE)
        return text_copy(*(const int64_t *)cell ? "" : "partial");
    if (column_is_integer(column))
        return text_format("%ld", *(const int64_t *)cell);
    double value = *(const double *)cell;
    if (column->type == COLUMN_SECONDS)
        return text_duration(value);
    if (column->type == COLUMN_NUMBER)
        return text_number(value);
    if (column->type == COLUMN_EXACT)
        return text_format(fabs(value) >= 1e5 && fabs(value) < 1e15 ? "%.0f" : "%.6g", value);
    if (column->type == COLUMN_MARGIN)
        return text_format("%.0f%%", ceil(100 * value));
    if (column->type == COLUMN_FACTOR)
        return text_format(value < 9.95 ? "%.1fx" : "%.0fx", value);
    return column->type == COLUMN_SHARE ? text_format("%.1f%%", 100 * value)
                                        : text_format("%.2f", value);
}

static size_t indent_of(const struct table *table, size_t row, const struct column *column)
{
    return column->type == COLUMN_NAME
               ? (size_t)CLAMP(integer_at(table, row, "depth"), 0, DEEPEST_INDENT)
               : 0;
}

static int compare_descending(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/* A row without a weight goes with the one above it. */
static double weight_of(const struct table *table, size_t row, const struct column *weight)
{
    while (row && !table_has_value(table, row, weight))
        row--;
    return *(const double *)table_cell(table, row, weight);
}

/* The first rows of a list; of a tree, the heaviest, among which are all of their parents. */
static bool *choose_rows(const struct table *table, size_t limit)
{
    bool *chosen = NEW(bool, table->count);
    const struct column *weight = table_column(table, "depth") ? &table->columns[1] : NULL;
    double *weights = NEW(double, table->count);
    for (size_t row = 0; weight && row < table->count; row++)
        weights[row] = weight_of(table, row, weight);
    list_sort(weights, table->count, sizeof *weights, compare_descending);
    size_t heavier = 0;
    while (weight && weights[heavier] > weights[limit - 1])
        heavier++;
    for (size_t row = 0, ties = limit - heavier; row < table->count; row++) {
        double own = weight ? weight_of(table, row, weight) : 0;
        chosen[row] = own > weights[limit - 1] || (own == weights[limit - 1] && ties && ties--);
    }
    free(weights);
    return chosen;
}

/* A column with no value in any row is left out. */
static column_list format_columns(const struct table *table, const bool *chosen)
{
    column_list columns = {0};
    for (const struct column *column = table->columns; column->key; column++) {
        if (!column->heading)
            continue;
        struct shown_column shown = {.column = column, .width = strlen(column->heading)};
        bool has_values = false;
        *LIST_ADD(shown.cells) = text_copy(column->heading);
        for (size_t row = 0; row < table->count; row++) {
            if (!chosen[row])
                continue;
            const char *cell = *LIST_ADD(shown.cells) = format_cell(table, row, column);
            shown.width = MAX(shown.width, indent_of(table, row, column) + text_width(cell));
            has_values |=
                table_has_value(table, row, column) && (column->type != COLUMN_WHOLE || *cell);
        }
        if (has_values)
            *LIST_ADD(columns) = shown;
        else
            text_list_free(&shown.cells);
    }
    return columns;
}

/* Names matter most, so other text gives way from half their width. */
static void narrow_to(column_list *columns, size_t width)
{
    for (;;) {
        struct shown_column *widest = NULL;
        size_t total = 0, widest_claim = 0;
        LIST_EACH (shown, *columns) {
            size_t claim = shown->width * (shown->column->type == COLUMN_NAME ? 1 : 2);
            if (shown->column->type == COLUMN_CODE)
                continue;
            total += shown->width + GAP;
            if (column_is_text(shown->column) && shown->width > NARROWEST_TEXT &&
                claim > widest_claim) {
                widest = shown;
                widest_claim = claim;
            }
        }
        if (!widest || total <= width + GAP)
            return;
        widest->width--;
    }
}

/* Line 0 is the headings. */
static void add_row(struct page *page, const struct table *table, const column_list *columns,
                    size_t line, size_t row)
{
    char *text = text_copy("");
    LIST_EACH (shown, *columns) {
        const char *cell = shown->cells.items[line];
        size_t indent = line ? MIN(indent_of(table, row, shown->column), shown->width / 2) : 0;
        char *padded = shown->column->type == COLUMN_CODE ? text_copy(cell)
                       : column_is_text(shown->column)
                           ? text_in_columns(cell, shown->width - indent)
                           : text_format("%*s", (int)shown->width, cell);
        text_append(&text, "%*s%s", (int)indent + (shown == columns->items ? 0 : GAP), "", padded);
        free(padded);
    }
    page_line(page, "%s", text);
    free(text);
}

void page_table(struct page *page, const struct table *table, size_t limit)
{
    if (!table->count)
        return;
    bool *chosen = choose_rows(table, limit ? MIN(limit, table->count) : table->count);
    column_list columns = format_columns(table, chosen);
    narrow_to(&columns, page->width);
    add_row(page, table, &columns, 0, 0);
    for (size_t row = 0, line = 1; row < table->count; row++)
        if (chosen[row])
            add_row(page, table, &columns, line++, row);
    LIST_EACH (shown, columns)
        text_list_free(&shown->cells);
    free(columns.items);
    free(chosen);
}
