/* LIKWID's lists of CPUs. */
#pragma once

#include "machine/topology.h"

/* hwloc's depth of the domains with that letter, or HWLOC_TYPE_DEPTH_UNKNOWN. */
int cpu_list_depth(hwloc_topology_t hwloc, char letter);

/* Appends the operating system's numbers, each once, in the order that the expression gives. */
bool cpu_list_read(const struct topology *topology, const char *expression, id_list *cpus,
                   struct error *error);
