/* A table's cells, for people to read. viewer/format.js writes numbers in the same way. */
#pragma once

#include "model/table.h"

/* Harmless for a terminal. The caller frees. */
char *cell_text(const struct table *table, size_t row, const struct column *column);

/* For a column that holds no text. */
char *figure_text(enum column_type type, double value);
