/* Finds the code that a finding should name. */
#pragma once

#include "analysis/places.h"

/* Gives each sample in the region a score, which may be negative; 0 leaves it out. */
typedef double sample_score(const struct analysis *analysis, const struct result_sample *sample,
                            const void *argument);

struct culprit {
    struct place place; /* no function if nothing scored */
    double score;
};

/* The program's function with the highest score, at its highest line. Time in a system library
 * counts for its caller. */
struct culprit find_culprit(const struct analysis *analysis, sample_score *score,
                            const void *argument);

/* A score for the hottest function. */
sample_score useful_cpu;
