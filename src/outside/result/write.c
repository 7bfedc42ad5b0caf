#include <sqlite3.h>
#include <stdlib.h>

#include "base/text.h"
#include "result/result.h"
#include "result/rows.h"

static bool execute(sqlite3 *database, char *owned_sql)
{
    int status = sqlite3_exec(database, owned_sql, NULL, NULL, NULL);
    free(owned_sql);
    return status == SQLITE_OK;
}

static char *creation_of(const struct stored_table *table)
{
    static const char *const types[] = {[FIELD_NUMBER] = "INTEGER",
                                        [FIELD_TEXT] = "TEXT",
                                        [FIELD_REAL] = "REAL",
                                        [FIELD_BYTES] = "BLOB"};
    char *sql = text_format("CREATE TABLE %s (id INTEGER PRIMARY KEY", table->name);
    EACH_FIELD (field, table) {
        text_append(&sql, ", \"%s\" %s%s", field->name, types[field->type],
                    field->is_optional ? "" : " NOT NULL");
        if (field->references)
            text_append(&sql, " REFERENCES %s", field->references->name);
    }
    text_append(&sql, ")");
    return sql;
}

static void bind_row(sqlite3_stmt *insert, const struct result *result,
                     const struct stored_table *table, size_t row)
{
    int column = 1;
    sqlite3_bind_int64(insert, column++, (sqlite3_int64)row);
    for (const struct field *field = table->fields; field->name; field++, column++) {
        const void *cell = row_at(result, table, row) + field->offset;
        if (field->type == FIELD_TEXT)
            sqlite3_bind_text(insert, column, *(char *const *)cell, -1, SQLITE_STATIC);
        else if (field->type == FIELD_BYTES)
            sqlite3_bind_blob64(insert, column, ((const byte_list *)cell)->items,
                                ((const byte_list *)cell)->count, SQLITE_STATIC);
        else if (field->type == FIELD_REAL) /* SQLite stores NAN as NULL */
            sqlite3_bind_double(insert, column, *(const double *)cell);
        else if (*(const int64_t *)cell >= 0)
            sqlite3_bind_int64(insert, column, *(const int64_t *)cell);
        else if (field->is_optional)
            sqlite3_bind_null(insert, column);
        else /* only a damaged segment gives this, and it must not cost the whole result */
            sqlite3_bind_int64(insert, column, 0);
    }
}

static bool write_table(sqlite3 *database, const struct result *result,
                        const struct stored_table *table)
{
    char *sql = text_format("INSERT INTO %s VALUES (?", table->name);
    EACH_FIELD (field, table)
        text_append(&sql, ", ?");
    text_append(&sql, ")");
    sqlite3_stmt *insert = NULL;
    bool written = execute(database, creation_of(table)) &&
                   sqlite3_prepare_v2(database, sql, -1, &insert, NULL) == SQLITE_OK;
    for (size_t row = 0; written && row < rows_in(result, table)->count; row++) {
        bind_row(insert, result, table, row);
        written = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    }
    sqlite3_finalize(insert);
    free(sql);
    return written;
}

/* Each table takes a page, even if it is empty. */
static int page_size_for(const struct result *result)
{
    return result->samples.count + result->work.count + 100 * result->packed_processes.count <
                   100000
               ? 1024
               : 16384;
}

bool result_write(const struct result *result, const char *path, struct error *error)
{
    /* Nobody else knows the file yet, so it needs no locks and no journal. */
    sqlite3 *database = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool written =
        sqlite3_open_v2(path, &database, flags, "unix-none") == SQLITE_OK &&
        execute(
            database,
            text_format(
                "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                "PRAGMA application_id = %d; PRAGMA user_version = %d",
                page_size_for(result), RESULT_APPLICATION_ID, RESULT_VERSION));
    for (size_t i = 0; written && i < TABLE_COUNT; i++)
        written = write_table(database, result, stored_tables[i]);
    written = written && execute(database, text_copy("COMMIT"));
    if (!written)
        fail(error, "cannot write %s: %s", path, sqlite3_errmsg(database));
    sqlite3_close(database);
    return written;
}
