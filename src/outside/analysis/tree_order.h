/* The order in which a tree is printed. Pure. */
#pragma once

#include <stddef.h>

#include <stdint.h>

/* A parent comes before its children. */
struct branch {
    int64_t parent;
    double weight;
};
/* Each one's place when a tree is printed, the heavier child first. The caller frees. */
int64_t *tree_order(const struct branch *branches, size_t count);
