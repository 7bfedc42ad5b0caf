/* DLB_ARGS. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/files.h"

enum component {
    COMPONENT_MPI = 1,
    COMPONENT_OPENMP = 2,
    COMPONENT_GPU = 4,
    COMPONENT_COUNTERS = 8,
    COMPONENT_ALL = 16 /* that are available */
};
enum prefix_part {
    PREFIX_NODE = 1,
    PREFIX_PID = 2,
    PREFIX_RANK = 4,
    PREFIX_THREAD = 8,
    PREFIX_TIME = 16
};

struct talp_options {
    bool names_talp; /* --talp was given, if only as "none" */
    unsigned components, summaries, model, prefix;
    bool partial_output, external_profiler, ompt, papi, barrier, quiet, silent;
    char output[PATH_MAX], selection[PATH_MAX], key[PATH_MAX];
};

/* `flags` may be null; the environment overrides it. Returns the complaints, for the caller to
 * print and free. */
text_list talp_options_read(struct talp_options *options, const char *flags);

bool talp_options_select(const struct talp_options *options, const char *region);

/* Writes the value of a flag, of under PATH_MAX bytes. False if it has none. */
bool talp_options_spell(const struct talp_options *options, const char *name, char *value);
