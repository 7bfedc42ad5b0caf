/* The environment that `likwid-perfctr` gives its program. For a process with one thread. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

struct likwid_environment {
    bool pins, has_markers, is_forced;
    int64_t verbosity;
    const char *skip_mask; /* or NULL */
    const char *events, *marker_file;
};

/* A smaller OMP_NUM_THREADS shortens a list that is pinned to. */
void likwid_environment_export(const struct likwid_environment *settings, id_list *cpus);
