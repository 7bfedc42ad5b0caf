/* Attaches the compilers' remarks to a result's loops. Not thread-safe. */
#pragma once

#include "result/result.h"

/* Fails unless it is a folder or file that can be read. */
bool remarks_check_path(const char *path, struct error *error);

/* From all optimisation records under the path. Those that cannot be used become warnings. */
void remarks_attach(struct result *result, const char *path);
