/* Keeps the detail of a rank that is about to be pooled. Not thread-safe. */
#pragma once

#include "merge/catalogue.h"
#include "result/rows.h"

/* The process's rows are those from each table's mark on. If they are more than `most_rows`, it
 * keeps about that many of its samples, and nothing else. */
void pack_member(struct catalogue *catalogue, int64_t process, const size_t marks[TABLE_COUNT],
                 size_t most_rows);
