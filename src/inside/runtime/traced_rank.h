/* Which rank of a job is traced for advice. The first is often special, so the second that is
 * counted starts. Another of its node, or of the first's, takes over once it has done far more. */
#pragma once

#include <stdbool.h>

enum candidacy { NEVER_TRACED, ALWAYS_TRACED, MAY_BE_TRACED };

/* For a rank that is counted. `counted` lists those, or is NULL for all. */
enum candidacy traced_rank_start(const char *counted);

/* After a sample of useful time: whether it is this rank now. Async-signal-safe. */
bool traced_rank_after_sample(void);

/* The list is as "0,4-7", and `eaves run` has checked it. */
bool rank_is_listed(const char *list, int rank);
