/* What the files of liblikwid.so share. Like LIKWID's own, its functions other than the markers are
 * for one thread at a time. When memory runs out they fail, and the program goes on. */
#pragma once

#include <stdbool.h>

#include "events/plan.h"
#include "formats/likwid_helper.h"

#pragma GCC visibility push(default)
#include "compat/likwid/include/likwid.h"
#pragma GCC visibility pop

/* The plan of the runtime, which is empty if there is none; and its active group. */
const struct plan *current_plan(void);
int current_group(void);

/* NULL if there is none. */
const struct plan_event *event_of_group(int group, int index);
const struct plan_metric *metric_of_group(int group, int index);

/* What `eaves` answers: see formats/likwid_helper.h. NULL if it does not. The caller frees. */
char *ask_eaves(const char *question);
