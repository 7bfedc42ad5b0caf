#include "analysis/tree_order.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"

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
