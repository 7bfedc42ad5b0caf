/* Each loop, function, region and kernel under the machine's roofs. docs/roofline.md has the
 * method. */
#pragma once

#include "analysis/roofs.h"
#include "model/source.h"

struct roofline_row {
    const char *label, *name, *kind, *region, *operations, *roof, *bound, *hottest_text;
    struct place place, hottest;
    int64_t peak; /* the highest roof of its operations */
    int64_t chart, calls, samples, threads, nodes, is_whole;

    double time_s, cpu_s, gflops, gintops, gbytes, rate_error, counting_error;
    int64_t times_perturbed;
    double rate, intensity;           /* of its operations */
    double intensities[CACHE_LEVELS]; /* against the simulated traffic beyond each cache */
    double roof_per_s, headroom, peak_headroom;
};

struct chart {
    const char *operations;
    const char *device; /* NULL for the host */
    int64_t threads;
    double roofs[ROOF_COUNT]; /* NAN for those of other operations */
};

struct roofline {
    LIST(struct roofline_row) rows; /* kernels, then by time, and then regions */
    LIST(struct chart) charts;
};
const struct roofline *roofline_of(const struct analysis *analysis);

/* Adds the GPUs' kernels that were counted. */
void add_kernels(const struct analysis *analysis, struct roofline *roofline);

/* The topology has one row or none, and the roofs of machine_view belong to it. */
extern const struct view roofline_view, machine_view, topology_view;

/* With no rows. */
struct table roofline_columns(void);

void warn_of_other_machine(const struct analysis *analysis, struct conclusions *conclusions);
