#include "sources/openmp/probe/hints.h"
#include "sources/openmp/probe/runtimes.h"

const struct probe openmp_probe = {
    .thread_size = sizeof(struct openmp_hints),
    .load = openmp_runtimes_start,
};
