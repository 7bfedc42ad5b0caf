/* From the time that workers spend on something to the wall time that it costs the run. */
#pragma once

#include "analysis/conclusions.h"
#include "analysis/culprits.h"

struct cost {
    double time;            /* summed over the workers, in the region */
    double gain;            /* if that time were gone; 0 if it is not notable */
    double waiting;         /* of other workers for it, as a share of all their time */
    double shared;          /* the part of the gain that no waiting is in; notable or not */
    int64_t lone_rank;      /* that has most of it while the rest wait, or NONE */
    struct culprit culprit; /* only with a gain */
};

/* `score` gives a row's seconds. Threads that are no workers are left out, and so are Python's
 * imports, which have a finding of their own. */
struct cost cost_of(const struct analysis *analysis, sample_score *score, const void *argument);

/* A row's wall time, without the part in which it had no core. */
static inline double own_time_of(const struct result_sample *sample)
{
    return seconds(sample->wall - sample->no_core);
}

/* A score for the cause that its argument points to. */
sample_score time_of_cause;

/* MPI_Finalize lies outside Global, but the waiting there is for what ranks did inside. */
bool delay_is_in_focus(const struct analysis *analysis, int64_t site, int64_t region_set);

/* Adds a finding with that cost's gain and place, and notes the waiting that it explains. */
void add_cost(struct conclusions *conclusions, const struct cost *cost, struct finding finding);

/* The share of the workers' time, for a sentence. */
double percent_of_workers(const struct analysis *analysis, double time);

/* The most that better use of the threads could save: the CPUs must still do the work. */
double most_gain_by_balance(const struct analysis *analysis);
