#include "screen/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"

static char *signed_duration(double seconds)
{
    char *size = text_duration(fabs(seconds));
    char *text = text_format("%s%s", seconds > 0 ? "+" : seconds < 0 ? "-" : "", size);
    free(size);
    return text;
}

char *figure_text(enum column_type type, double value)
{
    /* A change that rounds to nothing is not shown as a loss. */
    if ((type == COLUMN_SHARE_CHANGE && fabs(value) < 0.0005) ||
        (type == COLUMN_RATIO_CHANGE && fabs(value) < 0.005))
        value = 0;
    if (type == COLUMN_BYTES)
        return text_bytes((int64_t)fmin(value, 0x1p62));
    if (type == COLUMN_AMOUNT || type == COLUMN_NUMBER)
        return text_number(value);
    if (type == COLUMN_WHOLE)
        return text_copy(value ? "" : "partial");
    if (type == COLUMN_SECONDS)
        return text_duration(value);
    if (type == COLUMN_TIME_CHANGE)
        return signed_duration(value);
    if (type == COLUMN_EXACT)
        return text_format(fabs(value) >= 1e5 && fabs(value) < 1e15 ? "%.0f" : "%.6g", value);
    if (type == COLUMN_MARGIN)
        return text_format("%.0f%%", ceil(100 * value));
    if (type == COLUMN_FACTOR)
        return text_format(value < 9.95 ? "%.1fx" : "%.0fx", value);
    if (type == COLUMN_SHARE || type == COLUMN_SHARE_CHANGE)
        return text_format(type == COLUMN_SHARE ? "%.1f%%" : "%+.1f%%", 100 * value);
    return text_format(type == COLUMN_RATIO          ? "%.2f"
                       : type == COLUMN_RATIO_CHANGE ? "%+.2f"
                                                     : "%.0f",
                       value);
}

static char *name_text(const struct table *table, size_t row, const struct column *column)
{
    const char *text = *(const char *const *)table_cell(table, row, column);
    int64_t line = strcmp(column->key, "file") ? NONE : table_integer(table, row, "line");
    char *cell = text_for_terminal(column->type == COLUMN_PATH ? path_base(text) : text);
    if (line != NONE)
        text_append(&cell, ":%ld", line);
    return cell;
}

char *cell_text(const struct table *table, size_t row, const struct column *column)
{
    if (!table_has_value(table, row, column))
        return text_copy(
            column_is_text(column) || table->leaves_blanks || column->type == COLUMN_WHOLE ? ""
            : column->type == COLUMN_ID                                                    ? "-"
                                                                                           : "n/a");
    if (column_is_text(column))
        return name_text(table, row, column);
    if (column->type == COLUMN_ID || column->type == COLUMN_COUNT)
        return text_format("%ld", *(const int64_t *)table_cell(table, row, column));
    return figure_text(column->type, table_number(table, row, column));
}
