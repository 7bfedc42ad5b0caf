/* The rows of any table, by its declaration. Not thread-safe. */
#pragma once

#include "base/map.h"
#include "model/schema.h"
#include "result/lists.h"

enum table_id {
#define TABLE(name, row) TABLE_ID_##name,
#include "model/ids.def"
    TABLE_COUNT
};

/* In the order of model/ids.def. */
extern const struct stored_table *const stored_tables[TABLE_COUNT];

/* Any of the lists in a struct result. */
struct __attribute__((may_alias)) rows {
    char *items;
    size_t count;
};

static inline struct rows *rows_in(const struct result *result, const struct stored_table *table)
{
    return (struct rows *)((char *)result + table->list_offset);
}

static inline char *row_at(const struct result *result, const struct stored_table *table, size_t id)
{
    return rows_in(result, table)->items + id * table->row_size;
}

static inline int64_t *number_in(const void *row, const struct field *field)
{
    return (int64_t *)((char *)row + field->offset);
}

static inline char **text_in(const void *row, const struct field *field)
{
    return (char **)((char *)row + field->offset);
}

/* Appends a zeroed row. */
char *rows_add(struct result *result, const struct stored_table *table);
/* Frees the rows from that one on, with their text. */
void rows_drop(struct result *result, const struct stored_table *table, size_t first);

/* Rows with the same key may be combined. A row that lacks a sum has another key than one that has
 * it. The key borrows the row's text. */
struct map_key row_key(const struct stored_table *table, const void *row);
void row_combine(const struct stored_table *table, void *into, const void *row);

/* The field that names a row's thread, or NULL. */
const struct field *thread_field(const struct stored_table *table);

/* Whether a number from a file may stand in that field, once all tables are read. */
bool field_accepts(const struct result *result, const struct field *field, int64_t value);
