/* What one execution of a counted block adds, and to which contexts. Each block is worked out once,
 * however many threads and ranks ran it. Not thread-safe. */
#pragma once

#include "merge/catalogue.h"
#include "segment/counts.h"

struct counted_block {
    struct location location;
    const uint8_t *bytes;
    size_t length;
    bool is_amount;  /* see struct segment_count */
    int64_t context; /* that takes all of it; NONE for the code's own */
};

struct term {
    int64_t context;
    enum trigger trigger;
    int entries, trips;
    struct work work;
};

/* Start with all but `catalogue` zeroed. */
struct blocks {
    struct catalogue *catalogue;
    struct map known;
    LIST(struct term) terms;
};

/* Valid until the next call. */
struct term_range {
    const struct term *first, *end;
};

struct term_range block_terms(struct blocks *blocks, const struct counted_block *block);
void blocks_free(struct blocks *blocks);
