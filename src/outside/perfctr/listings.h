/* What `eaves perfctr` prints without running anything, on stdout. */
#pragma once

#include "perfctr/gpus.h"
#include "planner/planner.h"

void list_groups(void);

/* Those whose names hold the text, in any case. */
void list_events(const char *text);

void list_help(const struct planner *planner, const struct gpu_request *gpus);

/* For LIKWID's stand-in: each group's name, summary and help, each ended by LIKWID_SEPARATOR. */
void list_groups_for_stand_in(bool of_gpus);
