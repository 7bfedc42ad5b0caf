#include "runtime/known_paths.h"

#include "base/hash.h"
#include "base/pages.h"
#include "runtime/call_path.h"
#include "runtime/script.h"
#include "runtime/team.h"

#define SET_BITS 5
#define WAYS 8
#define GUESS_LASTS 32 /* times as long as its walk took */

#define MOST_SCRIPTED 65536

/* Calls from one depth of the stack share a set. */
struct path_cache {
    uint32_t replaced;
    struct record_map scripted; /* a native path may be that of any number of a script's lines */
    struct call_path path;      /* here, because the thread's stack may be small */
    struct known_path sets[1 << SET_BITS][WAYS];
};

static uint64_t scripted_key(const struct known_path *place)
{
    return hash_combine(hash_combine(place->native_hash ^ place->callee, place->team),
                        script_hash(MOST_SCRIPT_FRAMES)) |
           1;
}

static __attribute__((noinline)) struct segment_frame *
learn(struct known_paths *known, struct known_path *place, const struct thread *thread,
      struct caller from, uintptr_t callee, uint64_t team)
{
    KEEP_ERRNO;
    struct path_cache *cache = known->cache;
    place->callee = callee;
    place->team = team;
    uint64_t began = process_ticks();
    call_path_of_call(&cache->path, thread, from, callee, &place->trail);
    place->frame = call_tree_frame(&known->tree, thread->record, &cache->path);
    place->has_script = cache->path.has_script;
    place->native_hash = hash_combine(cache->path.native_hash, place->trail.generation);
    bool may_guess = place->has_script ? !cache->path.must_be_walked : callee;
    place->guess_ends =
        place->trail.top || !may_guess ? 0 : began + GUESS_LASTS * (process_ticks() - began);
    if (cache->scripted.count >= MOST_SCRIPTED)
        record_map_clear(&cache->scripted);
    if (place->has_script && !cache->path.must_be_walked)
        record_map_put(&cache->scripted, scripted_key(place), 0,
                       place->frame ? (void *)place->frame : thread->record);
    return place->frame;
}

/* The thread's record stands for a path that found no room. */
static __attribute__((noinline)) struct segment_frame *recall_scripted(struct known_paths *known,
                                                                       struct known_path *place,
                                                                       const struct thread *thread,
                                                                       struct caller from)
{
    void *frame = record_map_get(&known->cache->scripted, scripted_key(place), 0);
    if (!frame)
        return learn(known, place, thread, from, place->callee, place->team);
    return frame == thread->record ? NULL : frame;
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
            known->last = place;
        else if (!place->guess_ends || place->trail.from.sp != from.sp ||
                 place->trail.from.return_address != from.return_address)
            continue;
        else if (process_ticks() >= place->guess_ends)
            return learn(known, place, thread, from, callee, team);
        return UNLIKELY(place->has_script) ? recall_scripted(known, place, thread, from)
                                           : place->frame;
    }
    if (place == set + WAYS)
        place = &set[known->cache->replaced++ % WAYS];
    return learn(known, place, thread, from, callee, team);
}
