/* How a table of the result is declared. Reading, writing, freeing, pooling, joining and the live
 * view all follow from these declarations, which are constant. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum field_type {
    FIELD_NUMBER, /* int64_t, from 0 up */
    FIELD_TEXT,   /* char * */
    FIELD_REAL,   /* double */
    FIELD_BYTES   /* a byte_list */
};

/* What becomes of a field when two rows are made one. */
enum combine {
    COMBINE_KEY = 1, /* only rows that agree in it are; at most one key is text */
    COMBINE_SUM,
    COMBINE_LEAST,
    COMBINE_MOST,
    COMBINE_SAME /* the first row's stands for both */
};

struct field {
    const char *name; /* NULL ends a table's fields */
    size_t offset;
    enum combine combine;
    enum field_type type;
    bool is_optional;
    const struct stored_table *references;
    int64_t limit; /* of an enumeration, or 0 */
    bool is_region_set;
};

enum table_scope {
    SCOPE_RUN = 1,   /* it describes the run as a whole */
    SCOPE_CATALOGUE, /* all processes share its rows, and no two have the same key */
    SCOPE_PROCESS,   /* each row belongs to one process, and is never pooled */
    SCOPE_POOLED,    /* to one thread; in a large job, the rows of many are combined */
    SCOPE_THREAD     /* to one thread, and the user asked for it: its process is not pooled */
};

struct stored_table {
    const char *name;
    size_t list_offset, row_size;
    const struct field *fields;
    enum table_scope scope;
    bool is_joined; /* a join brings in the counted run's rows */
};

#define TABLE(name, row) extern const struct stored_table stored_##name;
#include "model/ids.def"

#define EACH_FIELD(field, table) \
    for (const struct field *field = (table)->fields; field->name; field++)

/* For declaring one. ROW names its struct, and each field has the last word of an enum combine. */
/* clang-format off */
#define STORED_TABLE(list, its_scope, its_fields, ...)                                   \
    const struct stored_table stored_##list = {                                          \
        #list, offsetof(struct result, list), sizeof(ROW), its_fields, .scope = its_scope, \
        __VA_ARGS__}
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
#define FIELD_AS(label, member, rule, ...) \
    {.name = (label), .offset = offsetof(ROW, member), .combine = COMBINE_##rule, \
     .type = _Generic(((ROW *)0)->member, int64_t: FIELD_NUMBER, char *: FIELD_TEXT, \
                      double: FIELD_REAL, byte_list: FIELD_BYTES), __VA_ARGS__}
/* clang-format on */
#define FIELD(member, rule, ...) FIELD_AS(#member, member, rule, __VA_ARGS__)
#define REAL_FIELD(member, rule) FIELD(member, rule, OPTIONAL)
#define FLAG_FIELD(member, rule) FIELD(member, rule, .limit = 2)
#define ONE_OF(member, count, rule, ...) FIELD(member, rule, .limit = (count), __VA_ARGS__)
#define REFERENCE(member, table, rule, ...) \
    FIELD(member, rule, .references = &stored_##table, __VA_ARGS__)
#define REGION_SET FIELD(region_set, KEY, .is_region_set = true)
#define OPTIONAL .is_optional = true
