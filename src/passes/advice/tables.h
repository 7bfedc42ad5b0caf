/* The stored rows that the user gave for advice. The rules of result/result.h hold. */
#pragma once

#include "result/result.h"

/* The values of enumerations are stored. Only ever add to their ends. */

/* Why a compiler did not vectorize a loop. Of several, the latest in this list tells the most. */
enum remark_cause {
    CAUSE_OTHER,
    CAUSE_NESTED,
    CAUSE_STATEMENT,
    CAUSE_COST,
    CAUSE_LAYOUT,
    CAUSE_TRIPS_UNKNOWN,
    CAUSE_BRANCHES,
    CAUSE_SCALAR_CYCLE,
    CAUSE_CALL,
    CAUSE_FLOAT_ORDER,
    CAUSE_ALIASING,
    CAUSE_DEPENDENCE,
    CAUSE_DISABLED,
    CAUSE_VECTORIZED,
    CAUSE_COUNT
};

struct result_remark {
    char *compiler, *text; /* its own words */
    int64_t loop, cause;
};

/* An accelerator, as its file describes it. Rates are per second. */
struct result_device {
    char *name;
    double dp_flops, sp_flops, bandwidth;
    double link_bandwidth; /* NAN if it shares the host's memory */
    double memory, threads, launch_seconds;
};
