/* The parts of this source; see model/source.h. */
#pragma once

#include "model/view.h"

void fold_timers(struct fold *fold, void *unused);

/* The options of the first are a struct timer_query. */
extern const struct view timers_view, mean_timers_view;
