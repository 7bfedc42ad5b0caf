/* Copies the rows of one result into another, table by table, and keeps one of those that are the
 * same. Not thread-safe. */
#pragma once

#include "result/result.h"

struct uniting {
    struct result *into;
    const struct result *from;
    struct map new_ids; /* by table and old id */
};

/* Rows are the same if they agree in the columns of `key`, as "name module"; a key of NULL copies
 * all. Tables that the rows refer to must have been united, or have had their ids set. */
void unite_table(struct uniting *uniting, const char *table, const char *key);

/* The place of a row's id in `into`. Valid until the next call. */
int64_t *united_id(struct uniting *uniting, const char *table, int64_t id);
