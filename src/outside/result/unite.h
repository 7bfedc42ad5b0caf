/* Copies the rows of one result into another, table by table, and keeps one of those that are the
 * same. Not thread-safe. */
#pragma once

#include "model/schema.h"
#include "result/result.h"

struct uniting {
    struct result *into;
    const struct result *from;
    struct map new_ids; /* by table and old id */
    int64_t first_set;  /* what is added to the number of each set of regions */
};

/* Of a catalogue, a row is copied only if none has its key; of other tables, all are. Tables that
 * the rows refer to must have been united, or have had their ids set. */
void unite_table(struct uniting *uniting, const struct stored_table *table);

/* The place of a row's id in `into`. Valid until the next call. */
int64_t *united_id(struct uniting *uniting, const struct stored_table *table, int64_t id);
