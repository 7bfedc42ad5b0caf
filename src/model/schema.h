/* The tables of a result file as data, for the reader and the writer. Constant. */
#pragma once

#include <stddef.h>

#include "result/result.h"

#define RESULT_APPLICATION_ID 0x45415645 /* "EAVE" */

enum field_type { FIELD_NUMBER, FIELD_TEXT, FIELD_REAL };

struct field {
    const char *name; /* NULL ends a table's fields */
    size_t offset;
    enum field_type type;
    bool optional;
    const char *references; /* a table */
    int64_t limit;          /* of an enumeration, or 0 */
    int since;              /* the version that added it, if not the first */
};

struct schema_table {
    const char *name;
    size_t list_offset, row_size;
    const struct field *fields; /* the table is as old as the first */
};

/* Any of the lists in a struct result. */
struct __attribute__((may_alias)) rows {
    char *items;
    size_t count;
};

extern const struct schema_table schema[];
extern const size_t schema_length;
/* The table must exist. */
const struct schema_table *schema_named(const char *name);

static inline struct rows *schema_rows(const struct result *result,
                                       const struct schema_table *table)
{
    return (struct rows *)((char *)result + table->list_offset);
}

static inline void *schema_cell(const struct result *result, const struct schema_table *table,
                                size_t row, const struct field *field)
{
    return schema_rows(result, table)->items + row * table->row_size + field->offset;
}
