#include "result/rows.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/macros.h"

const struct stored_table *const stored_tables[TABLE_COUNT] = {
#define TABLE(name, row) &stored_##name,
#include "model/ids.def"
};

char *rows_add(struct result *result, const struct stored_table *table)
{
    struct rows *rows = rows_in(result, table);
    rows->items = list_grow(rows->items, rows->count, table->row_size);
    return row_at(result, table, rows->count++);
}

void rows_drop(struct result *result, const struct stored_table *table, size_t first)
{
    struct rows *rows = rows_in(result, table);
    EACH_FIELD (field, table) {
        bool owns_memory = field->type == FIELD_TEXT || field->type == FIELD_BYTES;
        for (size_t id = first; owns_memory && id < rows->count; id++)
            free(*text_in(row_at(result, table, id), field));
    }
    rows->count = first;
}

/* The numbers that a map's key has no room for share its last one. */
struct map_key row_key(const struct stored_table *table, const void *row)
{
    struct map_key key = {0};
    size_t count = 0, last = LENGTH(key.numbers) - 1;
    uint64_t rest = 0;
    EACH_FIELD (field, table) {
        if (field->combine == COMBINE_KEY && field->type == FIELD_TEXT)
            key.text = *text_in(row, field);
        else if (field->combine == COMBINE_KEY && count < last)
            key.numbers[count++] = *number_in(row, field);
        else if (field->combine == COMBINE_KEY)
            rest = hash_combine(rest + 1, (uint64_t)*number_in(row, field));
        else if (field->combine == COMBINE_SUM && field->type == FIELD_NUMBER &&
                 *number_in(row, field) < 0)
            rest = hash_combine(rest + 1, ~field->offset);
    }
    key.numbers[last] = (int64_t)rest;
    return key;
}

static double combine_reals(enum combine combine, double a, double b)
{
    return combine == COMBINE_SUM ? a + b : combine == COMBINE_LEAST ? fmin(a, b) : fmax(a, b);
}

static int64_t combine_numbers(enum combine combine, int64_t a, int64_t b)
{
    if (a < 0 || b < 0 || combine == COMBINE_MOST)
        return MAX(a, b);
    return combine == COMBINE_LEAST ? MIN(a, b) : a + MIN(b, INT64_MAX - a);
}

void row_combine(const struct stored_table *table, void *into, const void *row)
{
    EACH_FIELD (field, table) {
        void *sum = (char *)into + field->offset;
        const void *part = (const char *)row + field->offset;
        if (field->combine == COMBINE_KEY || field->combine == COMBINE_SAME)
            continue;
        if (field->type == FIELD_REAL)
            *(double *)sum = combine_reals(field->combine, *(double *)sum, *(const double *)part);
        else
            *(int64_t *)sum =
                combine_numbers(field->combine, *(int64_t *)sum, *(const int64_t *)part);
    }
}

const struct field *thread_field(const struct stored_table *table)
{
    EACH_FIELD (field, table)
        if (field->references == &stored_threads)
            return field;
    return NULL;
}

bool field_accepts(const struct result *result, const struct field *field, int64_t value)
{
    if (value < 0)
        return value == NONE && field->is_optional;
    if (field->references)
        return value < (int64_t)rows_in(result, field->references)->count;
    return !field->limit || value < field->limit;
}
