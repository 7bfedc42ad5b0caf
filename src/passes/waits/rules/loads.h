/* How the ranks differ over the whole run, from their samples. It needs no log. Text belongs to the
 * analysis. */
#pragma once

#include "analysis/culprits.h"

struct loads {
    double mean, highest;   /* outside MPI */
    const char *slow_ranks; /* "rank 3" or "ranks 0-3" */
    const char *slow_nodes; /* likewise */
    bool are_many;
    struct culprit culprit; /* the function in which they most exceed the rest */
    double ratio;           /* of their time outside MPI to the rest's */
    enum { MORE_WORK, NO_MORE_INSTRUCTIONS, LATE_IN_ALL, WITHOUT_CORE } reason;
};

struct loads compare_ranks(const struct analysis *analysis);
