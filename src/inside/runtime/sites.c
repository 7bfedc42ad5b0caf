#include "runtime/sites.h"

#include <string.h>

#include "runtime/script.h"
#include "runtime/search.h"
#include "runtime/unwind.h"

#define FRAMES_OF_IMPORT 32 /* which have no line; mpi4py starts MPI under them */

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

static struct segment_site *remember(struct sites *sites, const struct segment_thread *owner,
                                     uintptr_t key, struct code code, struct site_type type)
{
    struct site_cache_entry entry = {key, current_sets(owner), type.call, LOAD(process.generation),
                                     NULL};
    entry.site = find_or_add(sites, owner, code,
                             (struct region_sets){(uint32_t)entry.sets, entry.sets >> 32}, type);
    *site_cache_entry(sites, key, entry.sets) = entry;
    return entry.site;
}

/* The script's place stands in the cache as an address that no code has. */
static struct segment_site *site_in_script(struct sites *sites, const struct segment_thread *owner,
                                           uintptr_t address, struct site_type type)
{
    uintptr_t key = hash_combine(script_hash(1), address) | UINT64_C(1) << 63;
    struct segment_site *site = site_in_cache(sites, owner, key, type);
    if (site)
        return site;
    const struct script *script = script_read(&sites->script, NULL, FRAMES_OF_IMPORT);
    for (unsigned i = 0; script && i < script->depth; i++)
        if (script->frames[i].code.address)
            return remember(sites, owner, key, script->frames[i].code, type);
    return remember(sites, owner, key, unwind_look_up(address).code, type);
}

struct segment_site *site_find_slowly(struct sites *sites, const struct segment_thread *owner,
                                      uintptr_t address, struct site_type type)
{
    KEEP_ERRNO;
    return scripts_may_run() && range_holds(process.interpreter.binding, address)
               ? site_in_script(sites, owner, address, type)
               : remember(sites, owner, address, unwind_look_up(address).code, type);
}
