/* Plans that a stand-in asks for in a run that has none. For serial code; they keep errno. */
#pragma once

#include <stdbool.h>

/* Measures the events that `eaves _plan` makes of these words, which end with NULL. */
void events_ask_for(const char *const *words);

/* Returns whether cycles and instructions are measured. */
bool events_measure_ipc(void);
