/* Prints a run's events on stderr at intervals, from a process of its own. */
#pragma once

#include <sys/types.h>

#include "base/memory.h"
#include "events/plan.h"

struct timeline {
    const struct plan *plan;
    const id_list *cpus;
    const char *result; /* the run is the one that will write this */
    int64_t interval;
    char separator;
};

/* It forks, and returns the child or -1. Stopping ignores any pid that is not positive. */
pid_t timeline_start(const struct timeline *timeline);
void timeline_stop(pid_t process);
