/* Any table as aligned columns. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "screen/cells.h"
#include "screen/screen.h"

#define GAP 2
#define NARROWEST_TEXT 12
#define DEEPEST_INDENT 40

struct shown_column {
    const struct column *column;
    text_list cells; /* the heading, then the rows */
    size_t width;
};
typedef LIST(struct shown_column) column_list;

static size_t indent_of(const struct table *table, size_t row, const struct column *column)
{
    return column->type == COLUMN_NAME
               ? (size_t)CLAMP(table_integer(table, row, "depth"), 0, DEEPEST_INDENT)
               : 0;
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
            const char *cell = *LIST_ADD(shown.cells) = cell_text(table, row, column);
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
static void add_row(struct screen *screen, const struct table *table, const column_list *columns,
                    size_t line, size_t row)
{
    char *text = text_copy("");
    const char *phrase = "";
    LIST_EACH (shown, *columns) {
        const char *cell = shown->cells.items[line];
        size_t indent = line ? MIN(indent_of(table, row, shown->column), shown->width / 2) : 0;
        if (shown->column->type == COLUMN_PHRASE) {
            phrase = cell;
            continue;
        }
        char *padded = shown->column->type == COLUMN_CODE ? text_copy(cell)
                       : column_is_text(shown->column)
                           ? text_in_columns(cell, shown->width - indent)
                           : text_format("%*s", (int)shown->width, cell);
        text_append(&text, "%*s%s", (int)indent + (shown == columns->items ? 0 : GAP), "", padded);
        free(padded);
    }
    text_append(&text, "%*s", *phrase ? GAP : 0, "");
    if (*phrase)
        screen_paragraph(screen, text, phrase, SIZE_MAX);
    else
        screen_line(screen, "%s", text);
    free(text);
}

void screen_table(struct screen *screen, const struct table *table, size_t limit)
{
    if (!table->count)
        return;
    bool *chosen = table_heaviest(table, table_column(table, "depth") ? &table->columns[1] : NULL,
                                  limit ? limit : table->count);
    column_list columns = format_columns(table, chosen);
    narrow_to(&columns, screen->width);
    add_row(screen, table, &columns, 0, 0);
    for (size_t row = 0, line = 1; row < table->count; row++)
        if (chosen[row])
            add_row(screen, table, &columns, line++, row);
    LIST_EACH (shown, columns)
        text_list_free(&shown->cells);
    free(columns.items);
    free(chosen);
}

void screen_turned_table(struct screen *screen, const struct table *table)
{
    enum { NAME_WIDTH = 26, CELL_WIDTH = 9 };
    size_t room = (screen->width - NAME_WIDTH) / (CELL_WIDTH + 1);
    for (size_t first = 0; first < table->count; first += room) {
        for (const struct column *column = table->columns; column->key; column++) {
            char *line = text_format("%-*s", NAME_WIDTH, column->heading ? column->heading : "");
            bool has_values = false;
            for (size_t row = first; column->heading && row < MIN(first + room, table->count);
                 row++) {
                char *cell = cell_text(table, row, column);
                text_append(&line, " %*s", CELL_WIDTH, cell);
                has_values |= table_has_value(table, row, column);
                free(cell);
            }
            if (has_values)
                screen_line(screen, "%s", line);
            free(line);
        }
        screen_line(screen, "%s", "");
    }
}

void screen_whole_table(struct screen *screen, const struct table *table)
{
    screen_table(screen, table, screen->limit);
    if (screen->limit && table->count > screen->limit)
        screen_line(screen, "%zu more rows; --limit 0 shows all.", table->count - screen->limit);
    if (table->legend) {
        screen_line(screen, "%s", "");
        screen_paragraph(screen, "", table->legend, SIZE_MAX);
    }
}

static size_t length_of_passage(const struct table *table, size_t first, const char *title,
                                char *(*title_of)(const void *row))
{
    size_t end = first + 1;
    for (bool is_same = true; is_same && end < table->count; end += is_same) {
        char *next = title_of((const char *)table->rows + end * table->row_size);
        is_same = !strcmp(title, next);
        free(next);
    }
    return end - first;
}

void screen_passages(struct screen *screen, const struct table *table,
                     char *(*title_of)(const void *row), size_t most_rows)
{
    struct table passage = *table;
    size_t first = 0;
    for (; first < table->count && (!screen->limit || first < screen->limit);
         first += passage.count) {
        passage.rows = (const char *)table->rows + first * table->row_size;
        char *title = title_of(passage.rows);
        passage.count = length_of_passage(table, first, title, title_of);
        screen_line(screen, "%s", title);
        screen_table(screen, &passage, most_rows);
        if (most_rows && passage.count > most_rows)
            screen_line(screen, "%zu more rows.", passage.count - most_rows);
        screen_line(screen, "%s", "");
        free(title);
    }
    if (first < table->count)
        screen_line(screen, "%zu more rows; --limit 0 shows all.", table->count - first);
    screen_paragraph(screen, "", table->legend, SIZE_MAX);
}
