/* The POP efficiencies: TALP's hybrid-v2 model, with no time counted twice. docs/metrics.md gives
 * the formulas. Pure functions, on libc alone; any one unit of time will do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "metrics/gpus.h"

/* One process in one region, summed over its threads. */
struct pop_process {
    long node;
    double threads;
    double useful, mpi;
    double imbalance, scheduling, serial;
    double idle_during_mpi; /* the part of `serial` that workers spent while the main thread was in
                               MPI */
    double gpu;             /* in a GPU's runtime */
    double waiting;         /* for locks and for work; TALP takes that for useful */
};

/* Sums in thread-time, so that jobs of different sizes and lengths can be added. */
struct pop_sums {
    double useful, mpi, imbalance, scheduling, serial, idle_during_mpi;
    double capacity;             /* threads x elapsed */
    double least_mpi_by_process; /* threads x the smallest MPI time per thread of any process */
    double least_mpi_by_node;    /* the same, of any node */
    double gpu;
    double device_capacity,
        device_computing;               /* devices x elapsed; the sum of their kernels' time */
    double most_computing, most_active; /* devices x the largest time of any */
    double waiting;
};

#define POP_UNKNOWN_SUMS \
    ((struct pop_sums){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

/* NAN where a ratio has no denominator. */
struct pop_efficiency {
    double parallel;
    double mpi_parallel, mpi_communication, mpi_load_balance;
    double mpi_load_balance_in, mpi_load_balance_out;
    double omp_parallel, omp_load_balance, omp_scheduling, omp_serialization;
    double device_offload, gpu_parallel, gpu_load_balance, gpu_communication, gpu_orchestration;
    double thread_waiting;
    double mpi_serialization, mpi_transfer; /* these need a replay, which sums cannot give */
};

/* Adds the processes of one job, which must be ordered by node. */
void pop_add_job(struct pop_sums *sums, const struct pop_process *processes, size_t count,
                 double elapsed);

/* And that job's devices, whose nanoseconds are multiplied by `unit`. */
void pop_add_devices(struct pop_sums *sums, const struct gpu_use *devices, size_t count,
                     double elapsed, double unit);

struct pop_efficiency pop_efficiency(const struct pop_sums *sums);

/* Adds time in which the main thread waited in MPI and the workers idled. */
void pop_add_mpi_wait(struct pop_process *process, double wait);

/* Makes the efficiencies of a programming model that was not used NAN. */
void pop_clear_unused(struct pop_efficiency *efficiency, bool has_mpi, bool has_openmp,
                      bool has_gpu);
