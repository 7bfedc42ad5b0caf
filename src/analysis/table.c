#include "analysis/table.h"

#include <math.h>
#include <string.h>

bool table_has_value(const struct table *table, size_t row, const struct column *column)
{
    const void *cell = table_cell(table, row, column);
    if (column->type == COLUMN_UNMEASURED)
        return false;
    if (column->type == COLUMN_EVENTS)
        return ((const struct event_figures *)cell)->counts != NULL;
    if (column_is_text(column))
        return *(const char *const *)cell != NULL;
    return column_is_integer(column) ? *(const int64_t *)cell >= 0
                                     : isfinite(*(const double *)cell);
}

const struct column *table_column(const struct table *table, const char *key)
{
    for (const struct column *column = table->columns; column->key; column++)
        if (!strcmp(column->key, key))
            return column;
    return NULL;
}
