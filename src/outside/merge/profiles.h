/* What the samples of threads, or of processes, say about their part in the work. Not thread-safe.
 */
#pragma once

#include "result/result.h"

struct profile {
    int64_t hottest; /* function that the user could edit; NONE without samples */
    int64_t entry;   /* the outermost such function of its longest path, or NONE */
};

/* From the rows of samples at `first` and after. `unit_of` leads from a thread, less
 * `first_thread`, to one of `count` profiles; with NULL each thread has its own. The caller frees.
 */
struct profile *profiles_of(const struct result *result, size_t first, int64_t first_thread,
                            const int64_t *unit_of, size_t count);
