/* The parts of this source; see model/source.h. The rules of result/result.h hold for its rows. */
#pragma once

#include "model/source.h"
#include "result/result.h"

/* A thread's time at stores to a cache line of which another thread wrote other bytes meanwhile. */
struct result_shared_line {
    int64_t thread, context, region_set;
    int64_t variable; /* NONE on the heap or a stack */
    int64_t time, samples;
};

/* A store near a sampled instruction, whose address follows from that sample's registers. */
struct near_store {
    uint8_t base, index, scale, size;
    bool is_relative; /* to the sampled instruction */
    int64_t displacement;
};

#define NEAR_STORES 3
struct near_stores {
    size_t count;
    struct near_store of[NEAR_STORES];
};

/* `code` starts at an instruction, and the sample fell `offset` bytes into it. Pure. */
struct near_stores stores_near(const uint8_t *code, size_t size, size_t offset);

/* What a merge keeps. */
struct known_stores {
    LIST(struct near_stores) list;
    struct map places;
};
void fold_shared_lines(struct fold *fold, void *known_stores);
void review_shared_lines(const struct review *review, void *known_stores);
