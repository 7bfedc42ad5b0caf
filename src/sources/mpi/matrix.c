/* Who sends how much to whom: by rank, by node, and in blocks of ranks for the page. */
#include <stdlib.h>

#include "analysis/analysis.h"
#include "sources/mpi/mpi.h"
#include "sources/mpi/tables.h"

#define MOST_BLOCKS 64
#define NO_MESSAGES "No point-to-point message was seen. Results of format 3 have none."
#define LEGEND \
    "The program's own point-to-point messages, over the whole run. Collectives are left out."

struct pair_row {
    const char *from_node, *to_node;
    int64_t from, to, block;
    int64_t messages, bytes;
};
typedef LIST(struct pair_row) pair_list;

static int compare_pairs(const void *left, const void *right)
{
    const struct pair_row *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from)
                              : COMPARE((uint64_t)a->to, (uint64_t)b->to);
}

static int compare_heavier(const void *left, const void *right)
{
    const struct pair_row *a = left, *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : compare_pairs(left, right);
}

/* Rows of one pair become one. */
static void add_up(pair_list *rows)
{
    size_t kept = 0;
    LIST_SORT(*rows, compare_pairs);
    LIST_EACH (row, *rows) {
        struct pair_row *last = &rows->items[MAX(kept, 1) - 1];
        if (!kept || compare_pairs(last, row)) {
            rows->items[kept++] = *row;
            continue;
        }
        last->messages = add_counts(last->messages, row->messages);
        last->bytes = add_counts(last->bytes, row->bytes);
    }
    rows->count = kept;
    LIST_SORT(*rows, compare_heavier);
}

static pair_list pairs_in_blocks(const struct analysis *analysis, int64_t block)
{
    pair_list rows = {0};
    LIST_EACH (row, analysis->result->messages) {
        int64_t from = analysis->result->processes.items[row->process].rank;
        if (from != NONE && selects_process(analysis, row->process))
            *LIST_ADD(rows) =
                (struct pair_row){NULL,
                                  NULL,
                                  from / block * block,
                                  row->receiver == NONE ? NONE : row->receiver / block * block,
                                  block,
                                  row->messages,
                                  row->bytes};
    }
    add_up(&rows);
    return rows;
}

#define ROW struct pair_row
#define SUM_COLUMNS \
    COLUMN(messages, "Messages", COUNT, MEASURED), COLUMN(bytes, "Bytes", BYTES, MEASURED)

static struct table messages_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(from, "From", ID, NULL), COLUMN(to, "To", ID, NULL), SUM_COLUMNS, {0}};
    pair_list rows = pairs_in_blocks(analysis, 1);
    return OWNED_TABLE(analysis, "messages", rows, columns, LEGEND, NO_MESSAGES);
}

static struct table matrix_table(const struct analysis *analysis)
{
    static const struct column columns[] = {COLUMN(from, "From", ID, NULL),
                                            COLUMN(to, "To", ID, NULL),
                                            COLUMN(block, NULL, COUNT, NULL),
                                            SUM_COLUMNS,
                                            {0}};
    int64_t ranks = 1;
    LIST_EACH (process, analysis->result->processes)
        ranks = MAX(ranks, MIN(process->world_size, INT32_MAX));
    pair_list rows = pairs_in_blocks(analysis, howmany(ranks, MOST_BLOCKS));
    return OWNED_TABLE(analysis, "matrix", rows, columns, LEGEND, NO_MESSAGES);
}

static struct table node_messages_table(const struct analysis *analysis)
{
    static const struct column columns[] = {COLUMN_AS("from", from_node, "From", NAME, NULL),
                                            COLUMN_AS("to", to_node, "To", NAME, NULL),
                                            SUM_COLUMNS,
                                            {0}};
    const struct result *result = analysis->result;
    struct map node_of = {0};
    pair_list rows = {0};
    LIST_EACH (process, result->processes)
        if (process->rank != NONE && result->messages.count)
            *map_at(&node_of, KEY(process->job, process->rank)) = process->node;
    LIST_EACH (row, result->messages) {
        const struct result_process *from = &result->processes.items[row->process];
        int64_t to = map_get(&node_of, KEY(from->job, row->receiver));
        if (selects_process(analysis, row->process))
            *LIST_ADD(rows) = (struct pair_row){result->nodes.items[from->node].name,
                                                to == NONE ? NULL : result->nodes.items[to].name,
                                                from->node,
                                                to,
                                                1,
                                                row->messages,
                                                row->bytes};
    }
    map_free(&node_of);
    add_up(&rows);
    return OWNED_TABLE(analysis, "node_messages", rows, columns, LEGEND, NO_MESSAGES);
}

static size_t all_blocks(size_t room)
{
    (void)room;
    return (size_t)MOST_BLOCKS * (MOST_BLOCKS + 1);
}

const struct view messages_view = {"messages",
                                   "the messages and bytes from each rank to each other",
                                   .build = messages_table, .left_out_of = PAGE};
const struct view node_messages_view = {"node-messages", "the same from each node to each other",
                                        .build = node_messages_table};
const struct view matrix_view = {
    .build = matrix_table, .left_out_of = JSON, .page_rows = all_blocks};
