/* A result may come from anyone, so everything in it is checked before it is used. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "model/schema.h"

#define COPY_AGAIN "copy it again from where it was made, or repeat the run"

/* The start of every SQLite file; numbers are big-endian. */
struct sqlite_header {
    char magic[16];
    uint16_t page_size;
    uint8_t unused_1[10];
    uint32_t pages;
    uint8_t unused_2[28];
    uint32_t user_version;
    uint8_t unused_3[4];
    uint32_t application_id;
};

/* SQLite calls all of these "malformed", or notices only when it reads the missing page. */
static bool check_header(const char *path, const struct sqlite_header *header, size_t size,
                         struct error *error)
{
    bool is_sqlite = !memcmp(header->magic, "SQLite format 3", MIN(size, sizeof header->magic));
    if (!is_sqlite ||
        (size >= sizeof *header && be32toh(header->application_id) != RESULT_APPLICATION_ID))
        return fail(error, "%s is not an eaves result; name a file that `eaves run` wrote", path);
    if (size < sizeof *header || size < (size_t)be16toh(header->page_size) * be32toh(header->pages))
        return fail(error, "%s is truncated; " COPY_AGAIN, path);
    if (be32toh(header->user_version) > RESULT_VERSION)
        return fail(error,
                    "%s was written by a newer eaves (format %u; this one reads up to %d); "
                    "upgrade eaves to open it",
                    path, be32toh(header->user_version), RESULT_VERSION);
    return true;
}

static bool check_file(const char *path, int *version, struct error *error)
{
    struct sqlite_header header = {0};
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool readable =
        file >= 0 && !fstat(file, &status) && pread(file, &header, sizeof header, 0) >= 0;
    int cause = errno;
    if (file >= 0)
        close(file);
    if (!readable)
        return fail(error, "cannot read %s: %s; name a file that `eaves run` wrote", path,
                    strerror(cause));
    *version = (int)be32toh(header.user_version);
    return check_header(path, &header, (size_t)status.st_size, error);
}

/* "immutable" takes no locks, which Lustre and NFS often lack. */
static bool open_immutable(const char *path, sqlite3 **database)
{
    char *uri = text_copy("file:");
    for (const char *at = path; *at; at++)
        text_append(&uri, "%%%02x", (unsigned char)*at);
    text_append(&uri, "?immutable=1");
    int status = sqlite3_open_v2(
        uri, database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    free(uri);
    /* A view in place of a table could run for ever. */
    return status == SQLITE_OK &&
           sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) == SQLITE_OK;
}

static bool read_cell(sqlite3_stmt *select, int column, const struct field *field, void *cell)
{
    int type = sqlite3_column_type(select, column);
    if (field->type == FIELD_TEXT)
        *(char **)cell = text_valid((const char *)sqlite3_column_text(select, column));
    else if (field->type == FIELD_REAL)
        *(double *)cell = type == SQLITE_NULL ? NAN : sqlite3_column_double(select, column);
    else
        *(int64_t *)cell = type == SQLITE_NULL ? NONE : sqlite3_column_int64(select, column);
    if (type == SQLITE_NULL)
        return field->optional;
    if (field->type != FIELD_NUMBER)
        return type == (field->type == FIELD_TEXT ? SQLITE_TEXT : SQLITE_FLOAT);
    int64_t value = *(int64_t *)cell;
    return type == SQLITE_INTEGER && value >= 0 && (!field->limit || value < field->limit);
}

static bool read_row(sqlite3_stmt *select, struct result *result, const struct schema_table *table)
{
    struct rows *rows = schema_rows(result, table);
    rows->items = list_grow(rows->items, rows->count, table->row_size);
    size_t row = rows->count++;
    bool valid = sqlite3_column_int64(select, 0) == (sqlite3_int64)row;
    int column = 1;
    for (const struct field *field = table->fields; valid && field->name; field++)
        valid = read_cell(select, column++, field, schema_cell(result, table, row, field));
    return valid;
}

/* An older version lacks some tables, which stay empty, and some columns, which are absent or 0. */
static bool read_table(sqlite3 *database, int version, struct result *result,
                       const struct schema_table *table)
{
    if (table->fields->since > version)
        return true;
    char *sql = text_copy("SELECT id");
    for (const struct field *field = table->fields; field->name; field++) {
        if (field->since > version)
            text_append(&sql, ", %s", field->optional ? "NULL" : "0");
        else
            text_append(&sql, ", [%s]", field->name);
    }
    text_append(&sql, " FROM %s ORDER BY id", table->name);
    sqlite3_stmt *select = NULL;
    int status = sqlite3_prepare_v2(database, sql, -1, &select, NULL);
    if (status == SQLITE_OK)
        do
            status = sqlite3_step(select);
        while (status == SQLITE_ROW && read_row(select, result, table));
    sqlite3_finalize(select);
    free(sql);
    return status == SQLITE_DONE;
}

/* A table that refers to itself is a tree, and each parent comes before its children. */
static bool references_hold(const struct result *result, const struct schema_table *table,
                            const struct field *field)
{
    const struct schema_table *target = schema_named(field->references);
    bool is_parent = !strcmp(field->name, "parent");
    for (size_t row = 0; row < schema_rows(result, table)->count; row++)
        if (*(int64_t *)schema_cell(result, table, row, field) >=
            (int64_t)(is_parent ? row : schema_rows(result, target)->count))
            return false;
    return true;
}

/* The name of the first table that is not sound, or NULL. */
static const char *read_tables(sqlite3 *database, int version, struct result *result, size_t count)
{
    for (const struct schema_table *table = schema; table < schema + count; table++)
        if (!read_table(database, version, result, table))
            return table->name;
    for (const struct schema_table *table = schema; table < schema + count; table++)
        for (const struct field *field = table->fields; field->name; field++)
            if (field->references && !references_hold(result, table, field))
                return table->name;
    if (result->runs.count != 1)
        return "runs";
    return count == schema_length && !result->regions.count ? "regions" : NULL;
}

static bool read_first_tables(struct result *result, const char *path, size_t count,
                              struct error *error)
{
    *result = (struct result){.origin = text_copy(path)};
    int version = 0;
    if (!check_file(path, &version, error))
        return false;
    sqlite3 *database = NULL;
    const char *damaged =
        open_immutable(path, &database) ? read_tables(database, version, result, count) : "runs";
    sqlite3_close(database);
    return !damaged || fail(error, "%s is damaged (table %s); " COPY_AGAIN, path, damaged);
}

bool result_read(struct result *result, const char *path, struct error *error)
{
    return read_first_tables(result, path, schema_length, error);
}

bool result_read_run(struct result *result, const char *path, struct error *error)
{
    return read_first_tables(result, path, 1, error);
}
