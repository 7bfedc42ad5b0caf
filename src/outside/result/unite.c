#include "result/unite.h"

#include <string.h>

#include "base/text.h"
#include "result/rows.h"

int64_t *united_id(struct uniting *uniting, const struct stored_table *table, int64_t id)
{
    return map_at(&uniting->new_ids, KEY((int64_t)table, id));
}

static const char *append(struct uniting *uniting, const struct stored_table *table, size_t old)
{
    char *row =
        memcpy(rows_add(uniting->into, table), row_at(uniting->from, table, old), table->row_size);
    EACH_FIELD (field, table) {
        if (field->type == FIELD_TEXT)
            *text_in(row, field) = text_copy(*text_in(row, field));
        else if (field->is_region_set)
            *number_in(row, field) += uniting->first_set;
        else if (field->references && *number_in(row, field) != NONE)
            *number_in(row, field) = *united_id(uniting, field->references, *number_in(row, field));
    }
    return row;
}

void unite_table(struct uniting *uniting, const struct stored_table *table)
{
    const struct rows *rows = rows_in(uniting->into, table);
    bool is_catalogue = table->scope == SCOPE_CATALOGUE;
    struct map known = {0};
    for (size_t id = 0; is_catalogue && id < rows->count; id++)
        *map_at(&known, row_key(table, row_at(uniting->into, table, id))) = (int64_t)id;
    for (size_t old = 0; old < rows_in(uniting->from, table)->count; old++) {
        int64_t id = (int64_t)rows->count;
        const char *row = append(uniting, table, old);
        int64_t *first = is_catalogue ? map_at(&known, row_key(table, row)) : &id;
        if (*first == NONE)
            *first = id;
        else if (*first != id)
            rows_drop(uniting->into, table, (size_t)id);
        *united_id(uniting, table, (int64_t)old) = *first;
    }
    map_free(&known);
}
