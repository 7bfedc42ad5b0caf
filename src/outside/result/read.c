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
#include "result/migration.h"
#include "result/rows.h"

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
    if (be32toh(header->user_version) < OLDEST_RESULT_VERSION)
        return fail(error, "%s has format %u, which no release of eaves wrote; repeat the run",
                    path, be32toh(header->user_version));
    return true;
}

struct reader {
    struct migration file;
    enum extent { ONLY_RUNS, OUTLINE, ALL_TABLES } extent;
    /* What the file could still hold of text and blobs. A column that is computed, or has a
     * default, could give far more. */
    int64_t room;
};

static bool check_file(const char *path, struct reader *reader, struct error *error)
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
    reader->file.version = (int)be32toh(header.user_version);
    reader->room = status.st_size;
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

static byte_list bytes_of(sqlite3_value *value)
{
    size_t size = (size_t)sqlite3_value_bytes(value);
    byte_list bytes = {NEW(uint8_t, size), size};
    if (size)
        memcpy(bytes.items, sqlite3_value_blob(value), size);
    return bytes;
}

static bool read_cell(struct reader *reader, sqlite3_value *value, const struct field *field,
                      void *cell)
{
    static const int types[] = {[FIELD_NUMBER] = SQLITE_INTEGER,
                                [FIELD_TEXT] = SQLITE_TEXT,
                                [FIELD_REAL] = SQLITE_FLOAT,
                                [FIELD_BYTES] = SQLITE_BLOB};
    int type = sqlite3_value_type(value);
    if ((type == SQLITE_TEXT || type == SQLITE_BLOB) &&
        (reader->room -= sqlite3_value_bytes(value)) < 0)
        return false;
    if (field->type == FIELD_TEXT)
        *(char **)cell = text_valid((const char *)sqlite3_value_text(value));
    else if (field->type == FIELD_BYTES)
        *(byte_list *)cell = bytes_of(value);
    else if (field->type == FIELD_REAL)
        *(double *)cell = type == SQLITE_NULL ? NAN : sqlite3_value_double(value);
    else
        *(int64_t *)cell = type == SQLITE_NULL ? NONE : sqlite3_value_int64(value);
    if (type == SQLITE_NULL)
        return field->is_optional;
    return type == types[field->type] && (field->type != FIELD_NUMBER || *(int64_t *)cell >= 0);
}

static bool read_row(struct reader *reader, sqlite3_stmt *select, struct result *result,
                     const struct stored_table *table)
{
    bool valid = sqlite3_column_int64(select, 0) == (sqlite3_int64)rows_in(result, table)->count;
    char *row = rows_add(result, table);
    int column = 1;
    EACH_FIELD (field, table)
        valid = valid && read_cell(reader, sqlite3_column_value(select, column++), field,
                                   row + field->offset);
    return valid;
}

static bool is_in_outline(const struct stored_table *table)
{
    return table != &stored_logged_calls && table != &stored_logged_messages &&
           table != &stored_moments && table != &stored_instructions &&
           table != &stored_packed_processes;
}

static bool read_table(struct reader *reader, struct result *result,
                       const struct stored_table *table)
{
    char *sql = migration_query(&reader->file, table);
    sqlite3_stmt *select = NULL;
    int status = sql && (reader->extent != OUTLINE || is_in_outline(table))
                     ? sqlite3_prepare_v2(reader->file.database, sql, -1, &select, NULL)
                     : SQLITE_DONE;
    if (status == SQLITE_OK)
        do
            status = sqlite3_step(select);
        while (status == SQLITE_ROW && read_row(reader, select, result, table));
    sqlite3_finalize(select);
    free(sql);
    return status == SQLITE_DONE;
}

/* A table with a parent of its own kind is a tree, and each parent comes before its children. */
static bool numbers_hold(const struct result *result, const struct stored_table *table)
{
    EACH_FIELD (field, table) {
        bool is_parent = field->references == table && !strcmp(field->name, "parent");
        size_t count = field->references || field->limit ? rows_in(result, table)->count : 0;
        for (size_t row = 0; row < count; row++) {
            int64_t value = *number_in(row_at(result, table, row), field);
            if (!field_accepts(result, field, value) || (is_parent && value >= (int64_t)row))
                return false;
        }
    }
    return true;
}

/* The name of the first table that is not sound, or NULL. */
static const char *read_tables(struct reader *reader, struct result *result)
{
    size_t count = reader->extent == ONLY_RUNS ? 1 : TABLE_COUNT;
    for (size_t i = 0; i < count; i++)
        if (!read_table(reader, result, stored_tables[i]))
            return stored_tables[i]->name;
    for (size_t i = 0; i < count; i++)
        if (!numbers_hold(result, stored_tables[i]))
            return stored_tables[i]->name;
    if (result->runs.count != 1)
        return "runs";
    if (count < TABLE_COUNT)
        return NULL;
    return !result->regions.count                    ? "regions"
           : migration_finish(&reader->file, result) ? NULL
                                                     : "sqlite_master";
}

static bool read_extent(struct result *result, const char *path, enum extent extent,
                        struct error *error)
{
    *result = (struct result){.origin = text_copy(path)};
    struct reader reader = {.extent = extent};
    if (!check_file(path, &reader, error))
        return false;
    const char *damaged =
        open_immutable(path, &reader.file.database) ? read_tables(&reader, result) : "runs";
    sqlite3_close(reader.file.database);
    return !damaged || fail(error, "%s is damaged (table %s); " COPY_AGAIN, path, damaged);
}

bool result_read(struct result *result, const char *path, struct error *error)
{
    return read_extent(result, path, ALL_TABLES, error);
}

bool result_read_outline(struct result *result, const char *path, struct error *error)
{
    return read_extent(result, path, OUTLINE, error);
}

bool result_read_run(struct result *result, const char *path, struct error *error)
{
    return read_extent(result, path, ONLY_RUNS, error);
}
