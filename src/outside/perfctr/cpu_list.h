/* LIKWID's lists of CPUs. */
#pragma once

#include "machine/topology.h"

/* Appends the operating system's numbers, each once, in the order that the expression gives. */
bool cpu_list_read(const struct topology *topology, const char *expression, id_list *cpus,
                   struct error *error);
