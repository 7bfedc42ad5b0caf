/* Each process: its times, how it ended, and where it was then. */
#pragma once

#include "analysis/work.h"

struct process_row {
    const char *name, *node, *fate, *where;
    int64_t id, rank, pid, threads, exit_code;
    double elapsed_s, useful_s, mpi_s, omp_s, cpu_s, outside_mpi_s, gpu_s;
    double causes[CAUSE_COUNT];
    double waiting_s; /* for its own other threads */
    int64_t peak_memory;
    int64_t instructions; /* of its useful time, where hardware counted them */
    struct work_figures work;
};

typedef LIST(struct process_row) process_list;

/* By rank. */
const process_list *processes_of(const struct analysis *analysis);

/* The latter has those that did not exit, which the page's first few thousand ranks may lack. */
extern const struct view ranks_view, endings_view;
