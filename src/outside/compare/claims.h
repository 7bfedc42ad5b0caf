/* Divides a job's cores among those of its runs that overlap in time, so that no core-second counts
 * twice. Thread-safe. */
#pragma once

#include "compare/core_time.h"

struct claimant {
    const struct core_use *use;
    int64_t job;    /* the same number in all runs of one job */
    bool is_script; /* the batch script, which starts the others and waits for them */
    struct core_claim claim;
};
typedef LIST(struct claimant) claimant_list;

/* Sets each claim. */
void claims_settle(claimant_list *claimants);
