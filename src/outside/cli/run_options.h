/* The options of the verbs that run a program, and the environment that carries them to it. */
#pragma once

#include "cli/verb.h"
#include "events/plan.h"
#include "merge/publish.h"

#define DEFAULT_RATE 250

enum {
    RUN_OUTPUT,
    RUN_RATE,
    RUN_QUIET,
    RUN_NO_MPI,
    RUN_NO_GPU,
    RUN_NO_ANNOTATIONS,
    RUN_NO_SOURCE,
    RUN_INCLUDE,
    RUN_EXCLUDE,
    RUN_TAG,
    RUN_LOG_SIZE,
    RUN_END_HANG,
    RUN_COUNT_REGION, /* from here on they are for the counted run */
    RUN_COUNT_RANKS,
    RUN_EXACT_MASKS,
    RUN_OPTION_COUNT
};

/* clang-format off */
#define RUN_OPTIONS                                                                                \
    [RUN_OUTPUT] = {"output", 'o', "FILE", "Where to put the result (profile.eaves)"},             \
    [RUN_RATE] = {"rate", 0, "HZ", "Samples per CPU second (250, and fewer in a long run)"},     \
    [RUN_QUIET] = {"quiet", 'q', NULL, "Print no summary"},                                        \
    [RUN_NO_MPI] = {"no-mpi", 0, NULL, "Leave MPI's calls alone, and so its efficiencies unknown"}, \
    [RUN_NO_GPU] = {"no-gpu", 0, NULL, "Leave GPUs alone, as for a program with a profiler of its own"}, \
    [RUN_NO_ANNOTATIONS] = {"no-annotations", 0, NULL, "Make no regions of Kokkos's, PETSc's and other annotations"}, \
    [RUN_NO_SOURCE] = {"no-source", 0, NULL, "Keep the text of source lines out of the result"},   \
    [RUN_INCLUDE] = {"include-regions", 0, "LIST", "Measure only these regions; NAME* matches a prefix"}, \
    [RUN_EXCLUDE] = {"exclude-regions", 0, "LIST", "Do not measure these regions"},                \
    [RUN_TAG] = {"tag", 0, "KEY=VALUE", "Label the run, for `eaves compare`; may be repeated"},    \
    [RUN_LOG_SIZE] = {"log-size", 0, "KIB", "Room for each rank's log of MPI calls (2048; less above 64 ranks)"}, \
    [RUN_END_HANG] = {"end-hang", 0, "SECONDS", "End an MPI job that has hung for this long"},     \
    [RUN_COUNT_REGION] = {"count-region", 0, "NAME", "Count only in this region; run the rest natively"}, \
    [RUN_COUNT_RANKS] = {"count-ranks", 0, "LIST", "Count only these MPI ranks, as in 0,4-7"},     \
    [RUN_EXACT_MASKS] = {"exact-masks", 0, NULL, "Count every masked instruction's lanes; do not sample them"}
/* clang-format on */

/* Anything wrong is a usage error. */
void run_options_check(const struct arguments *arguments);
/* Exits, on a CPU whose code eaves cannot count. */
void run_options_require_counting(void);
const char *run_options_output(const struct arguments *arguments);
int64_t run_options_sample_period(const struct arguments *arguments);
int64_t run_options_end_hang(const struct arguments *arguments);
/* As in struct task. The caller frees. */
char *run_options_tags(const struct arguments *arguments);

/* The exporting functions change this process's environment. */
enum counting { COUNTING_NONE, COUNTING_ONLY, COUNTING_FOR_RATES };
void run_options_export(const struct arguments *arguments, enum counting counting);

/* After that. Says on stderr what the plan has to say, from one task. */
void run_options_export_plan(const struct plan *plan, const char *text);

/* The value of that option, which is a counted rank or ANY_RANK; the latter if it was not given. */
const char *run_options_analysed_rank(const struct arguments *arguments, int option);

/* Runs the command, prints its summary and exits as it did. Returns only if it could not start. */
int run_options_launch(const struct arguments *arguments, const struct finisher *finisher_or_null);
