/* The run as a whole. */
#pragma once

#include "analysis/work.h"

struct run_row {
    const char *command, *verdict, *region, *started, *eaves_version;
    int64_t exit_code, complete, ranks, nodes, processes, threads, cores, samples, rank;
    double elapsed_s, cpu_s, useful_cpu_s, overhead_s, startup_s, shutdown_s, sample_period_s;
    double sampling_error, busy_cores, utilisation;
    const char *kind, *counted_region, *selected_ranks, *unseen;
    int64_t times_perturbed, exact_masks;
    double added_s, time_error, system_s;
    int64_t peak_memory;
    const char *user, *job_id, *account;
    int64_t allocated_cores;
    int64_t own_cores; /* of those, which nothing else of the job may have used; NONE for none */
    struct work_figures work;
};

/* It has no verdict, which needs the findings: see analysis/conclusions.h. */
const struct run_row *run_of(const struct analysis *analysis);

/* One for each worker. Other threads, such as MPI's, also need cores if they are busy. */
int64_t cores_in_use(const struct analysis *analysis);

/* Of that one row. */
struct table run_table(const struct run_row *run);

extern const struct view tags_view;
/* "a=1 b=2", or NULL. */
const char *tags_text(const struct analysis *analysis);
