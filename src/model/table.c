#include "model/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/map.h"
#include "base/memory.h"

bool table_has_value(const struct table *table, size_t row, const struct column *column)
{
    const void *cell = table_cell(table, row, column);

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

double table_number(const struct table *table, size_t row, const struct column *column)
{
    const void *cell = table_cell(table, row, column);
    if (!table_has_value(table, row, column))
        return NAN;
    return column_is_integer(column) ? (double)*(const int64_t *)cell : *(const double *)cell;
}

void table_clear_row(const struct table *table, void *row)
{
    memset(row, 0, table->row_size);
    for (const struct column *column = table->columns; column->key; column++) {
        void *cell = (char *)row + column->offset;
        if (column_is_integer(column))
            *(int64_t *)cell = NONE;
        else if (column->type >= COLUMN_SECONDS && column->type <= COLUMN_EXACT)
            *(double *)cell = NAN;
    }
}

int64_t table_integer(const struct table *table, size_t row, const char *key)
{
    const struct column *column = table_column(table, key);
    return column ? *(const int64_t *)table_cell(table, row, column) : NONE;
}

static int compare_descending(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/* A row without a weight goes with the one above it. */
static double weight_of(const struct table *table, size_t row, const struct column *weight)
{
    while (weight && row && !table_has_value(table, row, weight))
        row--;
    return weight ? fmax(table_number(table, row, weight), 0) : 0;
}

bool *table_heaviest(const struct table *table, const struct column *weight, size_t limit)
{
    bool *chosen = NEW(bool, table->count);
    if (!weight || limit >= table->count)
        return memset(chosen, true, MIN(limit, table->count));
    double *weights = NEW(double, table->count);
    for (size_t row = 0; row < table->count; row++)
        weights[row] = weight_of(table, row, weight);
    list_sort(weights, table->count, sizeof *weights, compare_descending);
    size_t heavier = 0;
    while (weights[heavier] > weights[limit - 1])
        heavier++;
    for (size_t row = 0, ties = limit - heavier; row < table->count; row++) {
        double own = weight_of(table, row, weight);
        chosen[row] = own > weights[limit - 1] || (own == weights[limit - 1] && ties && ties--);
    }
    free(weights);
    return chosen;
}
