/* The loops of the functions that are traced, found as the merge finds them. Hold the lock. A
 * struct traced_loop is never freed, and only the window's thread uses its record. */
#pragma once

#include "count/areas.h"
#include "sources/accesses/records.h"

struct traced_loop {
    struct traced_loop *parent;
    struct code code; /* of its head */
    uintptr_t head;
    const struct area *area;
    bool has_branches; /* besides those that end it, or a loop inside it */

    /* The rest are the window's own. */
    struct segment_loop *record; /* NULL until it runs in a window */
    int64_t passes;              /* of its head, in traced code */
    int64_t effort;              /* the time that the last attempt to settle it was given */
    uint32_t whole_visits, partial_visits; /* of the latter, those whose sweeps were kept */
    uint64_t whole_instructions;           /* of the former */
    bool is_tied;      /* trips share elements, so nothing more needs to be seen */
    bool is_irregular; /* some access does not move evenly */
    bool scatters;     /* a store does not */
    bool was_entered;  /* enough trips were seen from the start of a visit */
};

/* Whether a whole visit, or enough trips of one, have been seen. */
static inline bool loop_is_known(const struct traced_loop *loop)
{
    return loop->record &&
           (loop->record->most_trips || loop->record->longest_trips >= FEWEST_TRACED_TRIPS);
}

/* A branch may go another way in another visit, so several are followed if they are short. */
#define VISITS_FOR_PATHS 8
#define INSTRUCTIONS_FOR_PATHS 1000000

/* Whether more tracing would tell nothing about its dependences. */
static inline bool loop_is_settled(const struct traced_loop *loop)
{
    const uint32_t final =
        TRAIT(MPI) | TRAIT(OPENMP) | TRAIT(GPU) | TRAIT(SYSTEM_CALL) | TRAIT(UNFOLLOWED);
    if (!loop->record)
        return false;
    if (loop->is_tied || loop->record->traits & final)
        return true;
    bool may_hide_paths = loop->has_branches && loop->whole_visits < VISITS_FOR_PATHS &&
                          loop->whole_instructions < INSTRUCTIONS_FOR_PATHS;
    return (loop->whole_visits > loop->scatters && !may_hide_paths) ||
           (loop->was_entered && !loop->is_irregular && !loop->has_branches &&
            !(loop->record->traits & TRAIT(OWN_CALL)));
}

static inline bool nest_holds(const struct traced_loop *outer, const struct traced_loop *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

struct nest_place {
    struct traced_loop *loop; /* the innermost, or NULL */
    bool is_head, is_exit;    /* of that loop */
};

bool nests_start(void);

/* Of the instruction at an address. Code that may change has no loops. */
struct nest_place nest_find(const struct area *area, uintptr_t address);
