/* A process's threads and pooled rows, as a few bytes. So a large job keeps each rank's detail
 * without the millions of rows that every report would have to read. Not thread-safe.
 *
 * The bytes are the threads, and then each pooled table: the
 * table's name with a null, its counts of fields and of rows, and the rows. A row is a mask of its
 * fields that are not 0, and those fields plus 1. A thread is named by its place among the
 * process's own, and text is left out. Every number is in LEB128. */
#pragma once

#include "result/result.h"
#include "result/rows.h"

static inline bool table_is_packed(const struct stored_table *table)
{
    return table->scope == SCOPE_POOLED || table == &stored_threads;
}

/* Appends those rows, whose threads count from `first_thread`. */
void pack_rows(byte_list *bytes, const struct stored_table *table, struct rows rows,
               int64_t first_thread);

/* Adds the threads and rows to the result. The bytes are not trusted: false if they are damaged. */
bool unpack_process(struct result *result, const struct result_packed_process *packed);
