/* The parts of this source that a merge calls; see model/source.h. */
#pragma once

#include "merge/fold.h"
#include "merge/review.h"
#include "sources/work/blocks.h"

/* Of processes: in a counted run; of the ranks to count; and counted. */
struct count_census {
    int64_t asked, chosen, counted;
    int64_t with_totals; /* counted for the sake of events */
};

struct work_merge {
    struct blocks blocks;
    struct count_census census;
};

void fold_counts(struct fold *fold, void *merge);
void review_counts(const struct review *review, void *merge);
