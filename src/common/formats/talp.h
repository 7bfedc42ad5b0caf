/* TALP's figures and files, for the stand-in library and for `eaves export`. docs/talp.md lists
 * where they differ from DLB's. Uses libc alone, and allocates as base/memory.h does. */
#pragma once

#include <stdio.h>
#include <time.h>

#include "base/memory.h"
#include "segment/times.h"

#define TALP_VERSION "3.7.0"
#define TALP_EFFICIENCIES 15

enum talp_option {
    TALP_POP_METRICS = 1,
    TALP_PROCESS = 2,
    TALP_NODE = 4,
    TALP_MODEL_V1 = 8,
    TALP_ONE_FILE = 16, /* the user named a file for the whole job */
    TALP_SUMMARIES = TALP_POP_METRICS | TALP_PROCESS | TALP_NODE
};

struct talp_process {
    int rank, pid, node, cpus;
    int node_cpus; /* 0 if it is not known */
    char host[72], cpuset[184];
};

/* One process in one region. Times are nanoseconds. */
struct talp_sample {
    const char *region;
    size_t process;
    int64_t measurements, resets;
    struct process_times times;
    const struct gpu_use *gpus;
    uint32_t gpu_count, interfaces; /* the latter has a bit for each enum gpu_interface */
};

/* Borrows the names, and the uses of GPUs unless they lie in `owned`. Nodes are numbered from 0. */
struct talp_profile {
    LIST(struct talp_process) processes;
    LIST(struct talp_sample) samples;
    int ranks; /* 0 without MPI, and in one process's own file */
    unsigned options;
    time_t timestamp;
    bool is_cut_short;
    void *owned;
};

/* Of devices, with those that processes share counted once. Times are nanoseconds. */
struct talp_devices {
    int64_t count;
    uint32_t interfaces;
    double computing, copying, most_computing, most_active;
};
struct talp_devices talp_devices_of(const struct talp_sample *samples, size_t count);

/* All processes in one region. */
struct talp_metrics {
    const char *region;
    int64_t cpus, ranks, nodes, measurements; /* as in DLB 3.7, each thread counts as a CPU */
    int64_t occupied_cpus;                    /* on no node more than it has */
    double average_cpus, least_mpi_by_process, least_mpi_by_node;
    struct process_times times;
    struct talp_devices devices;
    double efficiencies[TALP_EFFICIENCIES];
};

/* `samples` are those of one region. */
struct talp_metrics talp_metrics_of(const struct talp_profile *profile,
                                    const struct talp_sample *samples, size_t count);

/* From the other members. */
void talp_compute_efficiencies(struct talp_metrics *metrics, bool is_model_v1);

/* From a list such as "0-3,8". */
void talp_set_cpus(struct talp_process *process, const char *list);

/* The format follows the extension; folders are created. It sorts the samples. */
bool talp_write_file(struct talp_profile *profile, const char *path);
void talp_write_json(struct talp_profile *profile, FILE *stream);

/* The short report, with `prefix` before each line. */
void talp_print(struct talp_profile *profile, FILE *stream, const char *prefix);

/* What DLB_MonitoringRegionReport prints. */
void talp_print_region(const struct talp_process *process, const struct talp_sample *sample,
                       FILE *stream, const char *prefix);

/* Replaces %h, %p, %j and %%. A partial file is named after its process. The caller frees. */
char *talp_expand_path(const char *pattern, const struct talp_process *process, bool is_partial);

void talp_profile_free(struct talp_profile *profile);
