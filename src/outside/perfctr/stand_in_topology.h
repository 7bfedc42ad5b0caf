/* The machine, as LIKWID's stand-in asks for it: see formats/likwid_helper.h. Each prints its
 * answer, or says why it cannot and returns false. Not thread-safe. */
#pragma once

#include <stdbool.h>

bool stand_in_print_topology(void);
bool stand_in_print_cpus(const char *expression, const char *allowed);
