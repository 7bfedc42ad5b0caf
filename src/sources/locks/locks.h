/* The parts of this source; see model/source.h. */
#pragma once

#include "analysis/places.h"

/* The waits at one place, for one lock, while one place held it. */
struct lock_row {
    struct place place, holder;
    const char *kind, *lock;
    int64_t waits;
    double wait_s;
};
typedef LIST(struct lock_row) lock_list;

/* The most time first. */
const lock_list *locks_of(const struct analysis *analysis);

#define GIL_KIND "GIL"

extern const struct view locks_view;

void rule_lock_contention(const struct analysis *analysis, struct conclusions *conclusions);
