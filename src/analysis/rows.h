/* The rows of the tables that reports print. docs/reports.md explains each column. Times are
 * seconds. Text is borrowed from the result or from the analysis. */
#pragma once

#include "metrics/pop.h"
#include "result/result.h"

/* Where something is in the source. */
struct place {
    const char *function, *file;
    int64_t line;
};

struct run_row {
    const char *command, *verdict, *region, *started, *eaves_version;
    int64_t exit_code, complete, ranks, nodes, processes, threads, cores, samples, rank;
    double elapsed_s, cpu_s, useful_cpu_s, overhead_s, startup_s, shutdown_s, sample_period_s;
    double sampling_error, busy_cores, utilisation;
};

struct region_row {
    const char *name;
    int64_t calls, processes, threads;
    double elapsed_s;
    struct pop_sums sums; /* in thread-seconds */
    double total_s, idle_in_serial_s, lost_s;
    struct pop_efficiency efficiency;
};

/* What samples add up to. */
struct weight {
    int64_t samples;
    double cpu, useful, blocked;
    double by_level[BUSY_LEVEL_COUNT];
};

/* Of a function, a module, a line or a node of a tree. */
struct hotspot_row {
    struct place place;
    const char *module, *kind, *source;
    int64_t depth, parent;
    struct weight self;
    double total_s, self_share, total_share, self_error_s;
};

struct thread_row {
    const char *process, *role, *cpus;
    int64_t id, rank, pid, tid, lives, calls;
    double lifetime_s, useful_s, waiting_s, mpi_s, omp_wait_s, omp_scheduling_s, idle_s;
    double cpu_s, useful_cpu_s, off_cpu_s, preempted_s;
};

struct timeline_row {
    int64_t id, rank, tid, bucket;
    double start_s, length_s, useful_s, mpi_s, omp_wait_s, omp_scheduling_s, idle_s, cpu_s,
        off_cpu_s;
};

struct process_row {
    const char *name, *node, *fate, *where;
    int64_t id, rank, pid, threads, exit_code;
    double elapsed_s, useful_s, mpi_s, omp_s, cpu_s, outside_mpi_s;
};

struct site_row {
    const char *name;
    struct place place;
    int64_t calls, bytes, address, threads, ranks, max_rank;
    double time_s, mean_call_s, min_s, mean_s, max_s, imbalance_s, scheduling_s;
};

struct finding_row {
    const char *kind, *title, *evidence, *action;
    struct place place;
    double gain_s;
};

struct warning_row {
    const char *text;
};
