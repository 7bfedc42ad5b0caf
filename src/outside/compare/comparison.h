/* Several runs side by side: what changed between two, how sizes scale, and each size's history.
 * docs/comparing.md has the formulas. It starts zeroed, owns its runs, and is not thread-safe. */
#pragma once

#include "compare/digest.h"

enum scaling_mode { SCALING_GUESSED, SCALING_STRONG, SCALING_WEAK };

/* Of a region, an efficiency, a kind of time, a function or a loop. */
struct change_row {
    const char *name, *key, *verdict;
    struct place place;
    int64_t is_significant;
    int64_t order; /* rows of a lower one come first */
    double before, after, change, share, error;
    double parallel_before, parallel_after;
    int64_t flops_before, flops_after, instructions_before, instructions_after;
    double flops_share, instructions_share;
};
typedef LIST(struct change_row) change_list;

/* A region of one run. */
struct point_row {
    const char *experiment, *region, *size, *label, *file, *started, *mode;
    int64_t ranks, threads, ended_well, flops, instructions;
    double elapsed_s, useful_s, change;
    struct pop_efficiency efficiency;
    double speedup, ideal_speedup, amdahl_speedup, serial_fraction, fitted_serial_fraction;
    double global, computation, instruction_scaling, ipc_scaling, frequency_scaling;
};
typedef LIST(struct point_row) point_list;

struct laggard_row {
    const char *experiment, *name, *stops_at;
    struct place place;
    double first_s, last_s, ideal_s, lost_s;
};

struct sentence {
    const char *text;
};

struct comparison {
    enum scaling_mode mode;
    double tolerance; /* the share by which a measured time varies from run to run */
    bool is_of_folder;
    LIST(struct digest) runs;

    LIST(struct sentence) verdicts, warnings;
    change_list regions, efficiencies, times, functions, loops;
    point_list scaling, history; /* by experiment, region and size */
    LIST(struct laggard_row) laggards;
    text_list texts;
};

/* Once the runs are there. */
void comparison_analyse(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

struct table comparison_runs(const struct comparison *comparison);
struct table comparison_verdicts(const struct comparison *comparison);
struct table comparison_warnings(const struct comparison *comparison);
struct table comparison_regions(const struct comparison *comparison);
struct table comparison_efficiencies(const struct comparison *comparison);
struct table comparison_times(const struct comparison *comparison);
struct table comparison_functions(const struct comparison *comparison);
struct table comparison_loops(const struct comparison *comparison);
struct table comparison_scaling(const struct comparison *comparison);
struct table comparison_laggards(const struct comparison *comparison);
struct table comparison_history(const struct comparison *comparison);

/* All of those, and then NULL. */
extern struct table (*const comparison_tables[])(const struct comparison *comparison);

/* The latest run of the largest size, which a badge stands for. */
const struct digest *comparison_flagship(const struct comparison *comparison);

/* For this folder's own files. Runs come sorted by size and then time. */

void compare_two(struct comparison *comparison, const struct digest *before,
                 const struct digest *after);
void compare_sizes(struct comparison *comparison, const struct digest *const *runs, size_t count);
void compare_over_time(struct comparison *comparison, const struct digest *const *runs,
                       size_t count);

struct point_row point_of(const struct digest *run, const struct region_row *region);
void comparison_conclude(struct comparison *comparison, const struct digest *about,
                         const char *sentence);
const char *comparison_duration(struct comparison *comparison, double time);
#define COMPARISON_TEXT(...) text_list_format(&comparison->texts, __VA_ARGS__)

/* For a table of point rows. */
#define POINT_COLUMNS                                                       \
    COLUMN(experiment, NULL, TEXT, NULL), COLUMN(region, NULL, TEXT, NULL), \
        COLUMN(file, NULL, TEXT, NULL), COLUMN(ranks, NULL, COUNT, NULL),   \
        COLUMN(ended_well, NULL, FLAG, NULL), COLUMN(useful_s, NULL, SECONDS, MEASURED)
