#include "count/trace/caches.h"

#include <string.h>

#include "base/hash.h"
#include "base/macros.h"
#include "base/pages.h"

#define LAST (CACHE_LEVELS - 1)
#define SEEN_BITS 27 /* 8 GB of lines */
#define RUN_BITS 12  /* neighbouring lines have neighbouring bits */

static size_t size_of(const struct cache *cache)
{
    return sizeof *cache->lines * cache->sets * cache->ways;
}

bool caches_start(struct caches *caches, const struct cache_shape *shapes, bool has_gaps)
{
    for (int level = 0; level < CACHE_LEVELS; level++) {
        struct cache *cache = &caches->levels[level];
        *cache = (struct cache){NULL, shapes[level].sets, shapes[level].ways};
        if (!(cache->lines = pages_new(size_of(cache))))
            return false;
    }
    return !has_gaps || (caches->seen = pages_new((size_t)1 << SEEN_BITS >> 3));
}

void caches_share(struct caches *caches, const struct cache_shape *shapes, uint32_t parts)
{
    struct cache *last = &caches->levels[LAST];
    uint32_t sets = MAX(shapes[LAST].sets / parts, 1);
    if (sets == last->sets)
        return;
    last->sets = sets;
    madvise(last->lines, size_of(last), MADV_DONTNEED);
}

static bool has_overflowed(const struct caches *caches)
{
    const struct cache *last = &caches->levels[LAST];
    return caches->total.misses[LAST] + caches->total.unsure[LAST] >=
           (uint64_t)last->sets * last->ways;
}

void caches_note_gap(struct caches *caches)
{
    if (has_overflowed(caches))
        madvise(caches->levels[LAST].lines, size_of(&caches->levels[LAST]), MADV_DONTNEED);
    for (int level = 0; level < LAST; level++)
        memset(caches->levels[level].lines, 0, size_of(&caches->levels[level]));
    caches->total = (struct traffic){0};
}

static ALWAYS_INLINE uint64_t *set_of(const struct cache *cache, uint64_t line)
{
    bool is_power = !(cache->sets & (cache->sets - 1));
    return cache->lines + (is_power ? line & (cache->sets - 1) : line % cache->sets) * cache->ways;
}

/* Puts the line first. Returns what it was, or else what it has pushed out. */
static ALWAYS_INLINE uint64_t bring_to_front(const struct cache *cache, uint64_t line, bool writes)
{
    uint64_t *set = set_of(cache, line), moved = 0;
    for (uint32_t way = 0, ways = cache->ways; way < ways && (!way || moved / 2 != line); way++) {
        uint64_t next = set[way];
        set[way] = moved;
        moved = next;
    }
    set[0] = (moved / 2 == line ? moved : 2 * line) | writes;
    return moved;
}

static uint64_t *find(const struct cache *cache, uint64_t line)
{
    uint64_t *set = set_of(cache, line);
    for (uint32_t way = 0; way < cache->ways; way++)
        if (set[way] / 2 == line)
            return &set[way];
    return NULL;
}

/* The line goes down to the first level that still has it. */
static void write_back(struct caches *caches, int level, uint64_t line, struct traffic *traffic)
{
    uint64_t *below = NULL;
    do {
        traffic->write_backs[level]++;
        caches->total.write_backs[level]++;
    } while (++level < CACHE_LEVELS && !(below = find(&caches->levels[level], line)));
    if (below)
        *below |= 1;
}

/* A line that the simulation itself has pushed out would be gone from the real cache too; and so
 * would any, once a cache's worth of others has come in. */
static bool is_sure_in_last(struct caches *caches, uint64_t line)
{
    uint64_t bit = hash_word(line >> RUN_BITS) >> (64 - SEEN_BITS + RUN_BITS) << RUN_BITS |
                   line % (1 << RUN_BITS);
    bool was_seen = caches->seen[bit / 64] >> bit % 64 & 1;
    caches->seen[bit / 64] |= UINT64_C(1) << bit % 64;
    return was_seen || has_overflowed(caches);
}

void caches_miss_front(struct caches *caches, uint64_t line, bool writes, struct traffic *traffic)
{
    for (int level = 0; level < CACHE_LEVELS; level++) {
        uint64_t other = bring_to_front(&caches->levels[level], line, writes && !level);
        if (other / 2 == line)
            return;
        bool is_sure = !caches->seen || (level < LAST ? other : is_sure_in_last(caches, line));
        (is_sure ? traffic->misses : traffic->unsure)[level]++;
        (is_sure ? caches->total.misses : caches->total.unsure)[level]++;
        if (other & 1)
            write_back(caches, level, other / 2, traffic);
    }
}

void caches_stream(struct caches *caches, uintptr_t address, struct traffic *traffic)
{
    if (address % CACHE_LINE)
        return;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        uint64_t *held = find(&caches->levels[level], address / CACHE_LINE);
        if (held)
            *held = 0;
    }
    for (int level = 0; level < LAST; level++)
        traffic->write_backs[level]++;
    write_back(caches, LAST, address / CACHE_LINE, traffic);
}
