/* What a run held of a machine, and how much of that it lost. docs/comparing.md has the formulas.
 * Not thread-safe. */
#pragma once

#include "analysis/conclusions.h"

/* What its own result tells. The kinds are constants, or NULL where there is no such finding. */
struct core_use {
    int64_t started;     /* since 1970 */
    int64_t used, spare; /* cores with a thread of the run, and its own cores without one */
    int64_t allocated;   /* to its whole job; or NONE */
    bool is_spare_idle;  /* else the result cannot say what those cores did */
    double elapsed_s, cpu_s;
    double judged, wasted; /* core-seconds of the used cores; the latter NAN if none was judged */
    const struct finding_kind *cause, *idle_cause;
};

/* The core-seconds of its used and its spare cores that no other run of its job accounts for. */
struct core_claim {
    double used, spare;
};

/* In core-seconds. */
struct core_time {
    double held;
    double unjudged; /* the part of `held` of which the result cannot say whether it was lost */
    double lost;     /* NAN if nothing was judged */
    double idle;     /* the part of `lost` on allocated cores that it never used; or NAN */
    const struct finding_kind *cause; /* NULL if no finding names a loss */
};

/* The analysis is of the whole run. Unless it `is_judged`, its efficiencies are ignored. */
struct core_use core_use_of(const struct analysis *analysis, bool is_judged);

struct core_time core_time_of(const struct core_use *use, struct core_claim claim);
