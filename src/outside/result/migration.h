/* All that reading a result of an earlier release takes. The file itself is never changed.
 * tests/results/ has a result of each such format. Not thread-safe. */
#pragma once

#include <sqlite3.h>

#include "model/schema.h"
#include "result/result.h"

#define OLDEST_RESULT_VERSION 3

/* Start with all but the first two zeroed. */
struct migration {
    sqlite3 *database;
    int version;
    int columns_found;
};

/* The SQL that gives a table's id and fields as they are today, or NULL if the file is older than
 * the table. The caller frees. */
char *migration_query(struct migration *file, const struct stored_table *table);

/* After all tables are read. False if the file lacks something that its format had. */
bool migration_finish(const struct migration *file, struct result *result);
