/* What the verbs that read a result share. */
#pragma once

#include "base/error.h"

/* `eaves run -o NAME` adds the suffix, so NAME is enough here too. The caller frees. */
char *find_result(const char *name);

/* Refuses an output that would replace a result. `output` may be NULL. */
bool check_output(const char *output, const char *result, struct error *error);
