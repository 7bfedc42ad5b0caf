/* The node's cores and caches, from hwloc. */
#pragma once

#include <hwloc.h>

#include "result/result.h"

struct core {
    hwloc_cpuset_t cpu; /* one of its hardware threads */
    /* For each level, the size of its cache and how many of the listed cores share that; or 0. */
    size_t cache_bytes[CACHE_LEVELS], sharers[CACHE_LEVELS];
};

struct topology {
    hwloc_topology_t hwloc;
    LIST(struct core) cores; /* those that this process may use; at least one */
};

/* Free the topology either way. */
bool topology_load(struct topology *topology, struct error *error);
void topology_free(struct topology *topology);

/* At least 1. */
int64_t topology_count(const struct topology *topology, hwloc_obj_type_t type);

/* Fills in all that is not measured. */
struct result_machine topology_describe(const struct topology *topology);
/* From any thread. */
bool topology_pin(const struct topology *topology, const struct core *core);
