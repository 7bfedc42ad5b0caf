#include "result/unite.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/schema.h"

int64_t *united_id(struct uniting *uniting, const char *table, int64_t id)
{
    return map_at(&uniting->new_ids, TEXT_KEY(table, id));
}

static bool names_column(const char *key, const char *name)
{
    for (size_t length; *key; key += length + !!key[length])
        if ((length = strcspn(key, " ")) == strlen(name) && !strncmp(key, name, length))
            return true;
    return false;
}

/* A key has at most one text, and as many numbers as a map takes. */
static struct map_key key_of(const struct result *result, const struct schema_table *table,
                             size_t row, const char *columns)
{
    struct map_key key = {0};
    size_t count = 0;
    for (const struct field *field = table->fields; field->name; field++) {
        const void *cell = schema_cell(result, table, row, field);
        if (names_column(columns, field->name) && field->type == FIELD_TEXT)
            key.text = *(char *const *)cell;
        else if (names_column(columns, field->name))
            key.numbers[count++] = *(const int64_t *)cell;
    }
    return key;
}

/* The copy borrows its text. */
static size_t append(struct uniting *uniting, const struct schema_table *table, size_t old)
{
    struct rows *rows = schema_rows(uniting->into, table);
    rows->items = list_grow(rows->items, rows->count, table->row_size);
    memcpy(rows->items + rows->count * table->row_size,
           schema_rows(uniting->from, table)->items + old * table->row_size, table->row_size);
    for (const struct field *field = table->fields; field->name; field++) {
        int64_t *cell = schema_cell(uniting->into, table, rows->count, field);
        if (field->references && *cell != NONE)
            *cell = *united_id(uniting, field->references, *cell);
    }
    return rows->count;
}

static void keep(struct result *result, const struct schema_table *table)
{
    size_t row = schema_rows(result, table)->count++;
    for (const struct field *field = table->fields; field->name; field++) {
        char **cell = schema_cell(result, table, row, field);
        if (field->type == FIELD_TEXT)
            *cell = text_copy(*cell);
    }
}

void unite_table(struct uniting *uniting, const char *name, const char *key)
{
    const struct schema_table *table = schema_named(name);
    struct map known = {0};
    for (size_t row = 0; key && row < schema_rows(uniting->into, table)->count; row++)
        *map_at(&known, key_of(uniting->into, table, row, key)) = (int64_t)row;
    for (size_t old = 0; old < schema_rows(uniting->from, table)->count; old++) {
        size_t row = append(uniting, table, old);
        int64_t unknown = NONE;
        int64_t *id = key ? map_at(&known, key_of(uniting->into, table, row, key)) : &unknown;
        if (*id == NONE) {
            *id = (int64_t)row;
            keep(uniting->into, table);
        }
        if (key)
            *united_id(uniting, name, (int64_t)old) = *id;
    }
    map_free(&known);
}
