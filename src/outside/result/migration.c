/* So far formats have only gained tables and columns. Those that a file lacks are empty, and absent
 * or 0; so a new one needs nothing here, unless its value follows from the old ones. */
#include "result/migration.h"

#include "base/text.h"
#include "result/site_roles.h"

/* Of each earlier format, without the ids. This tells an old file from a damaged one. */
static const int columns_of_format[RESULT_VERSION] = {[3] = 363};

static bool has_column(const struct migration *file, const char *table, const char *column)
{
    return file->version == RESULT_VERSION ||
           sqlite3_table_column_metadata(file->database, NULL, table, column, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

char *migration_query(struct migration *file, const struct stored_table *table)
{
    if (!has_column(file, table->name, "id"))
        return NULL;
    char *sql = text_copy("SELECT id");
    EACH_FIELD (field, table) {
        bool is_there = has_column(file, table->name, field->name);
        file->columns_found += is_there;
        text_append(&sql, is_there ? ", [%s]" : ", %s",
                    is_there             ? field->name
                    : field->is_optional ? "NULL"
                                         : "0");
    }
    text_append(&sql, " FROM %s ORDER BY id", table->name);
    return sql;
}

bool migration_finish(const struct migration *file, struct result *result)
{
    if (file->version == RESULT_VERSION)
        return true;
    LIST_EACH (site, result->sites)
        site->role = site_role_of(site->name);
    LIST_EACH (time, result->gpu_times) {
        time->own[DEVICE_WORKING] = time->own[DEVICE_ACTIVE];
        time->first[DEVICE_WORKING] = time->first[DEVICE_ACTIVE];
    }
    return file->columns_found == columns_of_format[file->version];
}
