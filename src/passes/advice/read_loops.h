/* In a merge: reads the source text of the hot loops that were traced. Not thread-safe. */
#pragma once

#include "merge/fold.h"
#include "merge/review.h"

struct traced_heads {
    struct catalogue *catalogue;
    LIST(struct location) heads;
};

void fold_traced_heads(struct fold *fold, void *heads);
void read_traced_loops(const struct review *review, void *heads);

/* For each of the result's loops, whether a sample fell in it or in what it calls. The caller
 * frees. */
bool *loops_with_samples(const struct result *result);
