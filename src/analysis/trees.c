/* The call trees, by function. Rows are in printing order, the heavier child first. */
#include <stdlib.h>

#include "analysis/parts.h"

struct node {
    int64_t parent, function;
    struct weight self;
    double total;
};

struct tree {
    LIST(struct node) nodes;
    struct map children;
};

/* A function that calls itself stays one node. So does one that runs its own OpenMP body. */
static int64_t descend(struct tree *tree, int64_t parent, int64_t function, double cpu)
{
    if (parent != NONE && tree->nodes.items[parent].function == function)
        return parent;
    int64_t *child = map_at(&tree->children, KEY(parent, function));
    if (*child == NONE) {
        *child = (int64_t)tree->nodes.count;
        *LIST_ADD(tree->nodes) = (struct node){.parent = parent, .function = function};
    }
    tree->nodes.items[*child].total += cpu;
    return *child;
}

static void add_path(struct tree *tree, const struct analysis *analysis, int64_t leaf,
                     bool from_leaf)
{
    const struct result_context *contexts = analysis->result->contexts.items;
    const struct weight *weight = &analysis->weights[leaf];
    LIST(int64_t) path = {0};
    for (int64_t at = leaf; at != NONE; at = contexts[at].parent)
        *LIST_ADD(path) = contexts[at].function;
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
static int64_t *printing_order(const struct tree *tree)
{
    size_t count = tree->nodes.count;
    int64_t *sizes = NEW(int64_t, count), *places = NEW(int64_t, count), next = 0;
    struct sibling *order = NEW(struct sibling, count);
    for (size_t i = count; i--;) {
        const struct node *node = &tree->nodes.items[i];
        order[i] = (struct sibling){node->parent, (int64_t)i, node->total};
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

static hotspot_list build(const struct analysis *analysis, bool from_leaf)
{
    struct tree tree = {0};
    for (int64_t leaf = 0; leaf < (int64_t)analysis->result->contexts.count; leaf++)
        if (analysis->weights[leaf].cpu > 0)
            add_path(&tree, analysis, leaf, from_leaf);
    int64_t *places = printing_order(&tree);
    hotspot_list rows = {NEW(struct hotspot_row, tree.nodes.count), tree.nodes.count};
    LIST_EACH (node, tree.nodes) {
        struct hotspot_row *row = &rows.items[places[node - tree.nodes.items]];
        *row = function_row(analysis->result, node->function);
        row->self = node->self;
        row->total_s = node->total;
        if (node->parent != NONE) {
            row->parent = places[node->parent];
            row->depth = rows.items[row->parent].depth + 1;
        }
        hotspot_finish(analysis, row);
    }
    free(places);
    free(tree.nodes.items);
    map_free(&tree.children);
    return rows;
}

#define ROW struct hotspot_row
#define POSITION                                                                           \
    COLUMN(module, "Module", PATH, NULL), COLUMN_AS("file", place.file, NULL, PATH, NULL), \
        COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(depth, NULL, ID, NULL),      \
        COLUMN(parent, NULL, ID, NULL)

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
                    "No CPU time was recorded.");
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
                    "No CPU time was recorded.");
}
