/* Where eaves's own files are, found from the running program so that a prefix can be moved. */
#pragma once

#include <stdbool.h>

/* Static storage. */
const char *installation_command(void);

/* The caller frees these. */
char *installation_prefix(void);
char *installation_agent(void);
char *installation_data(const char *name);
char *installation_runtime(bool with_mpi, const char *suffix); /* ".so", or that of its gate */
