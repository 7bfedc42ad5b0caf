/* One core's data caches, simulated: least recently used, write-back, and filled on a write. There
 * is no prefetcher. A struct belongs to one thread at a time. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "metrics/cache_shapes.h"
#include "sources/accesses/records.h"

struct cache {
    uint64_t *lines; /* of each set, the latest first: twice the line's number, plus 1 if dirty */
    uint32_t sets, ways;
};

struct caches {
    struct cache levels[CACHE_LEVELS];
    uint64_t *seen; /* a bit for each line that the last level has held; NULL if always sure */
    struct traffic total; /* the misses and write-backs since the gap */
};

/* `has_gaps`: they will not see all accesses. */
bool caches_start(struct caches *caches, const struct cache_shape *shapes, bool has_gaps);
/* Empties the last level if its part changes. */
void caches_share(struct caches *caches, const struct cache_shape *shapes, uint32_t parts);
/* Accesses were missed. The last level is taken to have kept its lines, unless a stream was just
 * running through it, which will have gone on. */
void caches_note_gap(struct caches *caches);

void caches_miss_front(struct caches *caches, uint64_t line, bool writes, struct traffic *traffic);
/* A store that goes straight to memory. Of those to a line, the one at its start counts. */
void caches_stream(struct caches *caches, uintptr_t address, struct traffic *traffic);

static inline void caches_touch(struct caches *caches, uint64_t line, bool writes,
                                struct traffic *traffic)
{
    const struct cache *first = caches->levels;
    uint64_t *front = first->lines + (line & (first->sets - 1)) * first->ways;
    traffic->lookups++;
    traffic->filling += !front[first->ways - 1];
    if (*front / 2 == line)
        *front |= writes;
    else
        caches_miss_front(caches, line, writes, traffic);
}
