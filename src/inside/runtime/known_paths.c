#include "runtime/known_paths.h"

#include "base/hash.h"
#include "base/pages.h"
#include "runtime/call_path.h"
#include "runtime/team.h"

#define SET_BITS 5
#define WAYS 8
#define GUESS_LASTS 32 /* times as long as its walk took */

/* Calls from one depth of the stack share a set. */
struct path_cache {
    uint32_t replaced;
    struct call_path path; /* here, because the thread's stack may be small */
    struct known_path sets[1 << SET_BITS][WAYS];
};

static __attribute__((noinline)) struct segment_frame *
learn(struct known_paths *known, struct known_path *place, const struct thread *thread,
      struct caller from, uintptr_t callee, uint64_t team)
{
    KEEP_ERRNO;
    place->callee = callee;
    place->team = team;
    uint64_t began = process_ticks();
    call_path_of_call(&known->cache->path, thread, from, callee, &place->trail);
    place->frame = call_tree_frame(&known->tree, thread->record, &known->cache->path);
    place->guess_ends =
        place->trail.top || !callee ? 0 : began + GUESS_LASTS * (process_ticks() - began);
    return place->frame;
}

static __attribute__((noinline)) bool create_cache(struct known_paths *known)
{
    KEEP_ERRNO;
    known->cache = pages_new(sizeof *known->cache);
    return known->cache;
}

struct segment_frame *known_path_of(struct known_paths *known, const struct thread *thread,
                                    struct caller from, uintptr_t callee)
{
    if (UNLIKELY(!known->cache) && !create_cache(known))
        return NULL;
    uint64_t team = thread->works_for ? thread->works_for->began : 0;
    struct known_path *set = known->cache->sets[hash_word(from.sp) >> (64 - SET_BITS)],
                      *place = set;
    for (; place < set + WAYS && (place->trail.top || place->guess_ends) && place->team == team;
         place++) {
        if (place->callee != callee)
            continue;
        if (trail_holds(&place->trail, from, thread->stack))
            return (known->last = place)->frame;
        if (place->guess_ends && place->trail.from.sp == from.sp &&
            place->trail.from.return_address == from.return_address)
            return process_ticks() < place->guess_ends
                       ? place->frame
                       : learn(known, place, thread, from, callee, team);
    }
    if (place == set + WAYS)
        place = &set[known->cache->replaced++ % WAYS];
    return learn(known, place, thread, from, callee, team);
}
