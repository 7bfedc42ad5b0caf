/* The call trees, by function. Rows are in printing order, the heavier child first. */
#include <stdlib.h>

#include "analysis/parts.h"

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

static void add_path(struct tree *tree, const struct analysis *analysis, int64_t leaf,
                     bool from_leaf)
{
    const struct result_context *contexts = analysis->result->contexts.items;
    const struct weight *weight = &analysis->weights[leaf];
    stop_list path = {0};
    for (int64_t at = leaf; at != NONE; at = contexts[at].parent) {
        if (analysis->shows_loops)
            add_loops(&path, analysis->result, at);
        *LIST_ADD(path) = (struct stop){contexts[at].function, NONE};
    }
    int64_t node = NONE;
    for (size_t i = 0; i < path.count; i++) {
        node = descend(tree, node, path.items[from_leaf ? i : path.count - 1 - i], weight->cpu);
        if (i == (from_leaf ? 0 : path.count - 1))
            weight_add(&tree->nodes.items[node].self, weight);
    }
    free(path.items);
}

struct sibling {
    int64_t parent, node;
    double total;
};

static int compare_siblings(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->node, b->node);
}

/* A parent is older than its children, so subtree sizes give each row's place without recursion. */
int64_t *tree_order(const struct branch *branches, size_t count)
{
    int64_t *sizes = NEW(int64_t, count), *places = NEW(int64_t, count), next = 0;
    struct sibling *order = NEW(struct sibling, count);
    for (size_t i = count; i--;) {
        const struct branch *node = &branches[i];
        order[i] = (struct sibling){node->parent, (int64_t)i, node->weight};
        sizes[i]++;
        if (node->parent != NONE)
            sizes[node->parent] += sizes[i];
    }
    list_sort(order, count, sizeof *order, compare_siblings);
    for (size_t i = 0; i < count; i++) {
        if (i && order[i].parent != order[i - 1].parent)
            next = places[order[i].parent] + 1;
        places[order[i].node] = next;
        next += sizes[order[i].node];
    }
    free(order);
    free(sizes);
    return places;
}

static struct hotspot_row row_of(struct analysis *analysis, struct stop stop)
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

static hotspot_list build(struct analysis *analysis, bool from_leaf)
{
    struct tree tree = {0};
    for (int64_t leaf = 0; leaf < (int64_t)analysis->result->contexts.count; leaf++)
        if (analysis->weights[leaf].cpu > 0)
            add_path(&tree, analysis, leaf, from_leaf);
    analysis->pruned = tree.nodes.count;
    if (analysis->most_nodes)
        prune(&tree, analysis->most_nodes);
    analysis->pruned -= tree.nodes.count;
    int64_t *places = tree_order(tree.branches.items, tree.branches.count);
    hotspot_list rows = {NEW(struct hotspot_row, tree.nodes.count), tree.nodes.count};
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
    }
    free(places);
    free(tree.nodes.items);
    free(tree.branches.items);
    map_free(&tree.children);
    return rows;
}

#define ROW struct hotspot_row
#define POSITION                                                                           \
    COLUMN(module, "Module", PATH, NULL), COLUMN_AS("file", place.file, NULL, PATH, NULL), \
        COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(depth, NULL, ID, NULL),      \
        COLUMN(parent, NULL, ID, NULL), COLUMN(kind, NULL, TEXT, NULL)

struct table top_down_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN(total_s, "Total", SECONDS, SAMPLED),
        COLUMN(total_share, "", SHARE, SAMPLED),
        COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),
        POSITION,
        {0},
    };
    if (!analysis->top_down.items)
        analysis->top_down = build(analysis, false);
    return TABLE_OF("top_down", analysis->top_down, columns,
                    "CPU time over all threads. Each function stands above those that it calls.",
                    "No CPU time was recorded.", .pruned = analysis->pruned);
}

struct table bottom_up_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN_AS("time_s", total_s, "Time", SECONDS, SAMPLED),
        COLUMN_AS("share", total_share, "", SHARE, SAMPLED),
        POSITION,
        {0},
    };
    if (!analysis->bottom_up.items)
        analysis->bottom_up = build(analysis, true);
    return TABLE_OF("bottom_up", analysis->bottom_up, columns,
                    "Each function's self CPU time, split among the callers beneath it.",
                    "No CPU time was recorded.", .pruned = analysis->pruned);
}
