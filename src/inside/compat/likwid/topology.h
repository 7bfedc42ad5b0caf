/* What other files of the library need of the topology. Each reads it if need be, and gives NULL if
 * that fails. From any thread. */
#pragma once

#include "compat/likwid/library.h"

AffinityDomains *topology_domains(void);

/* By the operating system's number. NULL if there is no such CPU. */
const HWThread *topology_cpu(int cpu);
