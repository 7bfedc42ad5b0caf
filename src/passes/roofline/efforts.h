/* Which threads worked on each loop, function and region, by their counted instructions. */
#pragma once

#include "analysis/analysis.h"

enum subject { SUBJECT_LOOP, SUBJECT_FUNCTION, SUBJECT_REGION };

struct efforts {
    struct map places, first;
    LIST(struct effort) list;
    double *unsampled; /* for each thread, as a share of its CPU time */
};

struct crew {
    int64_t threads; /* that can have run at once */
    int64_t nodes;
    double sampled_share; /* of their time; a thread may end before its first sample */
};

struct efforts efforts_find(const struct analysis *analysis);
struct crew efforts_crew(const struct result *result, const struct efforts *efforts,
                         enum subject subject, int64_t id);
void efforts_free(struct efforts *efforts);
