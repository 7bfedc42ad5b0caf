/* Where the time of a process's workers went, in seconds: each second of each has one state or
 * cause. Pure. */
#pragma once

#include "analysis/figures.h"
#include "metrics/pop.h"
#include "result/result.h"

struct breakdown {
    struct pop_process times;
    double causes[CAUSE_COUNT]; /* NAN in a result that has none */
};

struct breakdown breakdown_of(const struct result *result, const struct result_process_time *time);

void breakdown_scale(struct breakdown *breakdown, double factor);

/* For a crew: add up its processes, and then fit the sum to its threads and its length. */
void breakdown_add(struct breakdown *sum, const struct breakdown *part);
void breakdown_fit(struct breakdown *breakdown, double threads, double elapsed);

/* For a table whose rows have `causes`. Idle time is left to the table. */
#define CAUSE_COLUMN(prefix, name, key, heading, source) \
    COLUMN_AS(prefix #key "_s", causes[CAUSE_##name], heading, SECONDS, source)
#define CAUSE_COLUMNS(prefix, computing_, kernel_, io_, sleep_, no_core_, lock_) \
    CAUSE_COLUMN(prefix, COMPUTING, computing, computing_, SAMPLED),             \
        CAUSE_COLUMN(prefix, KERNEL, kernel, kernel_, SAMPLED),                  \
        CAUSE_COLUMN(prefix, IO, io, io_, MEASURED),                             \
        CAUSE_COLUMN(prefix, SLEEP, sleep, sleep_, MEASURED),                    \
        CAUSE_COLUMN(prefix, NO_CORE, no_core, no_core_, SAMPLED),               \
        CAUSE_COLUMN(prefix, LOCK, lock, lock_, MEASURED)
