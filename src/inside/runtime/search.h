/* Digital search trees of segment records. Each level branches on one more bit of the key's hash,
 * so they stay shallow without rebalancing or resizing, which a signal handler could not afford. */
#pragma once

#include "base/hash.h"
#include "runtime/process.h"

static inline bool code_equal(const struct code *a, const struct code *b)
{
    return a->address == b->address && a->module == b->module;
}

static inline uint64_t code_hash(const struct code *code, uint64_t more)
{
    return hash_word(hash_combine(code->address, (uint64_t)code->module << 32 ^ more));
}

/* The link to follow from a record that did not match; uses up one bit of the hash. */
static inline uint32_t *search_next(struct search_links *links, uint64_t *hash)
{
    uint32_t *link = &links->sides[*hash >> 63];
    *hash <<= 1;
    return link;
}
