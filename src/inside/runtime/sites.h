/* A thread's records for MPI call sites and OpenMP constructs. For that thread only, outside
 * signal handlers. Keeps errno. */
#pragma once

#include "base/hash.h"
#include "runtime/process.h"

#define SITE_CACHE_BITS 8

struct sites {
    struct site_cache_entry {
        uintptr_t address;
        uint64_t sets;
        uint32_t call, generation;
        struct segment_site *site;
    } cache[1 << SITE_CACHE_BITS];
    struct block *block; /* being filled */
    uint32_t root;
    struct script *script;
    struct segment_site overflow; /* stands in when the segment is full */
};

enum { TASK_CALL = 1, FIRST_MPI_CALL };
#define PARALLEL_CALL (UINT32_C(1) << 31) /* with the low bits of the body's address */

/* What is called at a site. `call` tells the names apart. */
struct site_type {
    enum site_kind kind;
    uint32_t call;
    const char *name;
};

struct segment_site *site_find_slowly(struct sites *sites, const struct segment_thread *owner,
                                      uintptr_t address, struct site_type type);

static ALWAYS_INLINE uint64_t current_sets(const struct segment_thread *owner)
{
    return (uint64_t)owner->region_set << 32 | LOAD(process.region_set);
}

static ALWAYS_INLINE struct site_cache_entry *site_cache_entry(struct sites *sites,
                                                               uintptr_t address, uint64_t sets)
{
    return &sites->cache[hash_word(address + sets) >> (64 - SITE_CACHE_BITS)];
}

static ALWAYS_INLINE struct segment_site *site_in_cache(struct sites *sites,
                                                        const struct segment_thread *owner,
                                                        uintptr_t address, struct site_type type)
{
    uint64_t sets = current_sets(owner);
    struct site_cache_entry *entry = site_cache_entry(sites, address, sets);
    if (UNLIKELY(entry->address != address || entry->sets != sets || entry->call != type.call ||
                 entry->generation != LOAD(process.generation)))
        return NULL;
    if (!entry->site)
        __builtin_unreachable();
    return entry->site;
}

/* The record for an address in the current sets of regions; never NULL. */
static ALWAYS_INLINE struct segment_site *site_find(struct sites *sites,
                                                    const struct segment_thread *owner,
                                                    uintptr_t address, struct site_type type)
{
    struct segment_site *site = site_in_cache(sites, owner, address, type);
    return LIKELY(site) ? site : site_find_slowly(sites, owner, address, type);
}
