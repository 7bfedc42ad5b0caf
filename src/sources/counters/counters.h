/* The parts of this source; see model/source.h. */
#pragma once

#include "model/view.h"

#define NO_EVENTS \
    "No events were measured; use `eaves run -g GROUP`. `eaves perfctr -a` lists the groups."

/* Through a merge it keeps how many groups have their formulas. */
void fold_events(struct fold *fold, void *groups_seen);
void review_events(const struct review *review, void *unused);

extern const struct view counters_view, events_view;
void summarise_counters(struct screen *screen, const struct analysis *analysis, size_t most);
