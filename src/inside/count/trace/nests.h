/* The loops of the functions that are traced, found as the merge finds them. Hold the lock. A
 * struct traced_loop is never freed, and only the window's thread uses its record. */
#pragma once

#include "count/areas.h"
#include "sources/accesses/records.h"

struct traced_loop {
    struct traced_loop *parent;
    struct code code; /* of its head */
    uintptr_t head;
    struct segment_loop *record; /* NULL until it runs in a window */
};

/* Whether a whole visit, or enough trips of one, have been seen. */
static inline bool loop_is_known(const struct traced_loop *loop)
{
    return loop->record &&
           (loop->record->most_trips || loop->record->longest_trips >= FEWEST_TRACED_TRIPS);
}

struct nest_place {
    struct traced_loop *loop; /* the innermost, or NULL */
    bool is_head, is_exit;    /* of that loop */
};

bool nests_start(void);

/* Of the instruction at an address. Code that may change has no loops. */
struct nest_place nest_find(const struct area *area, uintptr_t address);
