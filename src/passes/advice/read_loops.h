/* In a merge: reads the source text of the loops that were traced. Not thread-safe. */
#pragma once

#include "merge/fold.h"
#include "merge/review.h"

struct traced_heads {
    struct catalogue *catalogue;
    LIST(struct location) heads;
};

void fold_traced_heads(struct fold *fold, void *heads);
void read_traced_loops(const struct review *review, void *heads);
