/* The call trees, by function. Rows are in printing order, the heavier child first. */
#include <stdlib.h>

#include "analysis/hotspots.h"
#include "analysis/loops.h"
#include "analysis/tree_order.h"
#include "sources/cpu/cpu.h"

#define LEAST_BLOCKED 0.02 /* of the CPU time */

/* A function, or one of its loops. */
struct stop {
    int64_t function, loop;
};
typedef LIST(struct stop) stop_list;

struct node {
    struct stop stop;
    struct weight self;
};

struct tree {
    LIST(struct node) nodes;
    LIST(struct branch) branches; /* parallel to the nodes */
    struct map children;
    bool from_leaf, shows_loops, is_of_wall_time;
};

/* A function that calls itself stays one node. So does one that runs its own OpenMP body. */
static int64_t descend(struct tree *tree, int64_t parent, struct stop stop, double cpu)
{
    if (parent != NONE && tree->nodes.items[parent].stop.function == stop.function &&
        tree->nodes.items[parent].stop.loop == stop.loop)
        return parent;
    int64_t *child = map_at(&tree->children, KEY(parent, stop.function, stop.loop));
    if (*child == NONE) {
        *child = (int64_t)tree->nodes.count;
        LIST_ADD(tree->nodes)->stop = stop;
        LIST_ADD(tree->branches)->parent = parent;
    }
    tree->branches.items[*child].weight += cpu;
    return *child;
}

/* Innermost first. An inlined context also names the loops of the function that it is inlined in.
 */
static void add_loops(stop_list *path, const struct result *result, int64_t at)
{
    const struct result_context *context = &result->contexts.items[at];
    int64_t outside = context->inlined && context->parent != NONE
                          ? loop_of_context(result, context->parent)
                          : NONE;
    for (int64_t loop = loop_of_context(result, at); loop != NONE && loop != outside;
         loop = result->loops.items[loop].parent)
        *LIST_ADD(*path) = (struct stop){result->loops.items[loop].function, loop};
}

/* In a tree of wall time, that stands in for the CPU time. */
static struct weight weight_in(const struct tree *tree, const struct weight *weight)
{
    return tree->is_of_wall_time ? (struct weight){.cpu = weight->wall, .kernel = weight->kernel}
                                 : *weight;
}

static void add_path(struct tree *tree, const struct analysis *analysis, int64_t leaf,
                     const struct weight *weight)
{
    const struct result_context *contexts = analysis->result->contexts.items;
    stop_list path = {0};
    for (int64_t at = leaf; at != NONE; at = contexts[at].parent) {
        if (tree->shows_loops)
            add_loops(&path, analysis->result, at);
        *LIST_ADD(path) = (struct stop){contexts[at].function, NONE};
    }
    int64_t node = NONE;
    for (size_t i = 0; i < path.count; i++) {
        node =
            descend(tree, node, path.items[tree->from_leaf ? i : path.count - 1 - i], weight->cpu);
        if (i == (tree->from_leaf ? 0 : path.count - 1))
            weight_add(&tree->nodes.items[node].self, weight);
    }
    free(path.items);
}

static struct hotspot_row row_of(const struct analysis *analysis, struct stop stop)
{
    struct hotspot_row row = function_row(analysis->result, stop.function);
    if (stop.loop != NONE) {
        const struct result_loop *loop = &analysis->result->loops.items[stop.loop];
        row.place = place_at(analysis->result, loop->function, loop->file, loop->line);
        row.place.function = loop_name(analysis, stop.loop);
        row.kind = "loop";
    }
    return row;
}

/* A parent is at least as heavy as its child and comes before it, so it stays too. */
static void prune(struct tree *tree, size_t limit)
{
#define ROW struct branch
    static const struct column weight = COLUMN(weight, NULL, NUMBER, NULL);
#undef ROW
    struct table table = TABLE_OF(NULL, tree->branches, &weight, .legend = NULL);
    bool *stays = table_heaviest(&table, &weight, limit);
    int64_t *places = NEW(int64_t, table.count);
    size_t count = 0;
    for (size_t i = 0; i < table.count; i++) {
        struct branch branch = tree->branches.items[i];
        if (!stays[i])
            continue;
        branch.parent = branch.parent == NONE ? NONE : places[branch.parent];
        places[i] = (int64_t)count;
        tree->nodes.items[count] = tree->nodes.items[i];
        tree->branches.items[count++] = branch;
    }
    tree->nodes.count = tree->branches.count = count;
    free(places);
    free(stays);
}

/* Fills in the rows of `table`. */
static struct table build(const struct analysis *analysis, struct tree tree, struct table table)
{
    for (int64_t leaf = 0; leaf < (int64_t)analysis->result->contexts.count; leaf++) {
        struct weight weight = weight_in(&tree, &weights_of(analysis)->of[leaf]);
        if (weight.cpu > 0)
            add_path(&tree, analysis, leaf, &weight);
    }
    table.pruned = tree.nodes.count;
    if (analysis->query.most_nodes)
        prune(&tree, analysis->query.most_nodes);
    table.pruned -= tree.nodes.count;
    int64_t *places = tree_order(tree.branches.items, tree.branches.count);
    struct hotspot_rows rows = {analysis_new(analysis, tree.nodes.count, sizeof *rows.items),
                                tree.nodes.count};
    LIST_EACH (node, tree.nodes) {
        struct hotspot_row *row = &rows.items[places[node - tree.nodes.items]];
        const struct branch *branch = &tree.branches.items[node - tree.nodes.items];
        *row = row_of(analysis, node->stop);
        row->self = node->self;
        row->total_s = branch->weight;
        if (branch->parent != NONE) {
            row->parent = places[branch->parent];
            row->depth = rows.items[row->parent].depth + 1;
        }
        hotspot_finish(analysis, row);
        row->total_share =
            share_of(row->total_s, weight_in(&tree, &weights_of(analysis)->total).cpu);
    }
    free(places);
    free(tree.nodes.items);
    free(tree.branches.items);
    map_free(&tree.children);
    table.rows = rows.items;
    table.count = rows.count;
    table.row_size = sizeof *rows.items;
    return table;
}

#define ROW struct hotspot_row
#define POSITION                                                                           \
    COLUMN(module, "Module", PATH, NULL), COLUMN_AS("file", place.file, NULL, PATH, NULL), \
        COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(depth, NULL, ID, NULL),      \
        COLUMN(parent, NULL, ID, NULL), COLUMN(kind, NULL, TEXT, NULL), SYSTEM_COLUMN

#define NO_SAMPLES "No CPU time was recorded."
#define NO_WALL_TIME "This result has no wall time by call path; an older eaves made it."

static struct table top_down(const struct analysis *analysis, const char *name, struct tree tree)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN(total_s, "Total", SECONDS, SAMPLED),
        COLUMN(total_share, "", SHARE, SAMPLED),
        COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),
        POSITION,
        {0},
    };
    return build(
        analysis, tree,
        (struct table){
            name, columns,
            .legend =
                tree.is_of_wall_time
                    ? "Wall time over all workers, running or blocked. Each function stands above "
                      "those that it calls."
                    : "CPU time over all threads. Each function stands above those that it calls.",
            .when_empty = tree.is_of_wall_time ? NO_WALL_TIME : NO_SAMPLES});
}

static struct table bottom_up(const struct analysis *analysis, const char *name, struct tree tree)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN_AS("time_s", total_s, "Time", SECONDS, SAMPLED),
        COLUMN_AS("share", total_share, "", SHARE, SAMPLED),
        POSITION,
        {0},
    };
    tree.from_leaf = true;
    return build(
        analysis, tree,
        (struct table){
            name, columns,
            .legend = tree.is_of_wall_time
                          ? "Each function's self wall time, split among the callers beneath it."
                          : "Each function's self CPU time, split among the callers beneath it.",
            .when_empty = tree.is_of_wall_time ? NO_WALL_TIME : NO_SAMPLES});
}

static struct tree as_asked(const struct analysis *analysis)
{
    return (struct tree){.shows_loops = analysis->query.shows_loops,
                         .is_of_wall_time = analysis->query.shows_wall_time};
}

static struct table top_down_table(const struct analysis *analysis)
{
    return top_down(analysis, "top_down", as_asked(analysis));
}

static struct table bottom_up_table(const struct analysis *analysis)
{
    return bottom_up(analysis, "bottom_up", as_asked(analysis));
}

const struct view top_down_view = {"top-down", "the call tree, from main to the leaves",
                                   .build = top_down_table, .follows = OF_HOTSPOTS};

const struct view bottom_up_view = {"bottom-up",
                                    "each function, and through which callers it got its time",
                                    .build = bottom_up_table, .follows = OF_HOTSPOTS};

static bool has_loops(const struct analysis *analysis)
{
    return analysis->result->loops.count;
}

/* Where threads hardly block, the trees would be the same. */
static bool has_blocked_time(const struct analysis *analysis)
{
    return weights_of(analysis)->total.wall > (1 + LEAST_BLOCKED) * weights_of(analysis)->total.cpu;
}

/* The page holds each form of a tree that it can switch to. */
#define PAGE_TREE(kind, form, is_wanted, option)                                    \
    static struct table kind##_##form##_table(const struct analysis *analysis)      \
    {                                                                               \
        return is_wanted(analysis)                                                  \
                   ? kind(analysis, #kind "_" #form, (struct tree){.option = true}) \
                   : NO_TABLE;                                                      \
    }                                                                               \
    const struct view kind##_##form##_view = {.build = kind##_##form##_table, .left_out_of = JSON};
PAGE_TREE(top_down, loops, has_loops, shows_loops)
PAGE_TREE(bottom_up, loops, has_loops, shows_loops)
PAGE_TREE(top_down, wall, has_blocked_time, is_of_wall_time)
PAGE_TREE(bottom_up, wall, has_blocked_time, is_of_wall_time)
