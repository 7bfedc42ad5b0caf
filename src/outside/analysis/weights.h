/* What the selected samples add up to, in seconds. */
#pragma once

#include "analysis/analysis.h"

struct weight {
    int64_t samples;
    double cpu, useful, kernel;
    double wall;  /* of a thread that is no worker, only its time on a CPU */
    double doubt; /* of a corrected `useful` */
    double by_level[BUSY_LEVEL_COUNT];
    double covered; /* computing, in the ranks and the region that were counted */
    int64_t covered_samples;
};

struct weights {
    struct weight *of; /* each context itself */
    struct weight total;
};
const struct weights *weights_of(const struct analysis *analysis);

void weight_add(struct weight *sum, const struct weight *part);

/* How many samples of one weight are surely no better than these, which weigh `cpu` in all. They
 * are fewer only in a run whose rate of sampling fell. */
double even_samples(const struct analysis *analysis, int64_t samples, double cpu);

/* Of the CPU time; NAN without samples. */
double sampling_error_of(const struct analysis *analysis, const struct weight *part);

/* For a table whose rows have a weight `self`. */
#define SYSTEM_COLUMN COLUMN_AS("system_s", self.kernel, NULL, SECONDS, SAMPLED)
