#include "runtime/sites.h"

#include <string.h>

#include "runtime/search.h"
#include "runtime/unwind.h"

static struct segment_site *find_or_add(struct sites *sites, const struct segment_thread *owner,
                                        struct code code, struct region_sets sets,
                                        struct site_type type)
{
    uint64_t hash =
        code_hash(&code, hash_combine(hash_combine(type.call, sets.process), sets.thread));
    uint32_t *link = &sites->root;
    while (*link) {
        struct segment_site *site = segment_at(&process.segment, *link);
        if (code_equal(&site->code, &code) && site->call == type.call &&
            site->sets.process == sets.process && site->sets.thread == sets.thread)
            return site;
        link = search_next(&site->links, &hash);
    }
    struct segment_site *site = segment_reserve(
        &process.segment, type.kind == SITE_MPI ? SHARE_mpi : SHARE_openmp, &sites->block,
        BLOCK_SITES, sizeof *site, segment_offset(&process.segment, owner));
    if (!site)
        return &sites->overflow;
    *site = (struct segment_site){.code = code, .sets = sets, .kind = type.kind, .call = type.call};
    strncpy(site->name, type.name, sizeof site->name - 1);
    block_commit(sites->block);
    *link = segment_offset(&process.segment, site);
    return site;
}

struct segment_site *site_find_slowly(struct sites *sites, const struct segment_thread *owner,
                                      uintptr_t address, struct site_type type)
{
    KEEP_ERRNO;
    struct site_cache_entry entry = {address, current_sets(owner), type.call,
                                     LOAD(process.generation), NULL};
    entry.site = find_or_add(sites, owner, unwind_look_up(address).code,
                             (struct region_sets){(uint32_t)entry.sets, entry.sets >> 32}, type);
    *site_cache_entry(sites, address, entry.sets) = entry;
    return entry.site;
}
