/* The result of one process, as it is now, for a stand-in that writes its files. Not thread-safe.
 */
#pragma once

#include "result/result.h"

/* Free the result either way. */
bool merge_running_process(const char *segment, struct result *result, struct error *error);
