/* Keeps the result of a large job small. Every process keeps its own times, by region; but the rows
 * of most processes' threads are added up in pools of neighbouring ranks, and packed for a report
 * of that rank. Not thread-safe. */
#pragma once

#include "merge/catalogue.h"
#include "result/rows.h"
#include "store/node_file.h"

/* Start with all but the first two zeroed. */
struct pooling {
    struct result *result;
    struct catalogue *catalogue;

    /* From the survey. */
    id_list loads; /* of each rank */
    int64_t threads;
    char first_host[HOST_NAME_MAX + 8]; /* that of rank 0 */
    bool is_counted;

    bool is_on;
    struct extreme {
        int64_t load, places_left;
    } lightest, heaviest;
    size_t marks[TABLE_COUNT]; /* each table's length before the process in hand */
    struct map pool_ids, spread_ids, row_ids[TABLE_COUNT];
};

/* First for every segment, and then pooling_plan. */
void pooling_survey(struct pooling *pooling, const struct node_summary *node,
                    const struct entry_header *entry, const struct segment_header *header);
void pooling_plan(struct pooling *pooling);

/* Before and after each process is folded. */
void pooling_mark(struct pooling *pooling);
void pooling_absorb(struct pooling *pooling, const struct node_summary *node,
                    const struct entry_header *entry);

/* Names the pools, says in a warning what they hold, and frees the rest. */
void pooling_finish(struct pooling *pooling);
