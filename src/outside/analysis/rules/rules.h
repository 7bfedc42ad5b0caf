/* The rules that make findings, one in each file, and what they share. docs/findings.md lists their
 * thresholds. A rule reads the finished tables and adds at most a few findings. */
#pragma once

#include "analysis/parts.h"

/* A loss is worth a finding from this share of the elapsed time, and this many seconds. */
#define NOTABLE_SHARE 0.10
#define NOTABLE_SECONDS 0.02

void rule_rank_imbalance(struct analysis *analysis);
void rule_communication(struct analysis *analysis);
void rule_serial(struct analysis *analysis);
void rule_fine_grain(struct analysis *analysis);
void rule_thread_imbalance(struct analysis *analysis);
void rule_placement(struct analysis *analysis);
void rule_off_cpu(struct analysis *analysis);
void rule_loops(struct analysis *analysis);
void rule_measurement(struct analysis *analysis);
void rule_gpu(struct analysis *analysis);

/* The wall time that a share of the region's elapsed time comes to, or 0 if it is not notable. */
double notable_gain(const struct analysis *analysis, double share);

bool has_finding(const struct analysis *analysis, const char *kind);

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

/* The MPI call that costs all ranks the most, or NULL. */
const struct site_row *communication_site(const struct analysis *analysis);

/* Also adds each function's part to `by_function`. */
double useful_time_without_lines(const struct analysis *analysis, double *by_function);
