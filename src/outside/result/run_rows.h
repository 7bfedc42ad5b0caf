/* The rows that describe a run: its processes, threads and regions, and their times. The rules of
 * result/result.h hold. */
#pragma once

#include "base/memory.h"
#include "metrics/gpus.h"
#include "model/states.h"
#include <stdint.h>

#define TIMELINE_BUCKETS 64
#define GLOBAL_REGION 0

/* The values of enumerations are stored. Only ever add to their ends. */

enum fate {
    FATE_EXITED,
    FATE_REPLACED, /* by exec */
    FATE_KILLED,
    FATE_ABORTED, /* called MPI_Abort */
    FATE_QUIT,    /* a rank that called _exit before MPI_Finalize */
    FATE_RUNNING,
    FATE_COUNT
};

enum thread_role {
    ROLE_MAIN,
    ROLE_WORKER, /* of OpenMP */
    ROLE_OTHER,
    ROLE_POOL, /* any other thread that shares the work */
    ROLE_COUNT
};

/* Whether the runtimes' own timing says what such a thread does. */
static inline bool role_is_in_teams(int64_t role)
{
    return role == ROLE_MAIN || role == ROLE_WORKER;
}

enum run_kind {
    RUN_NATIVE,
    RUN_COUNTED,   /* its times are perturbed */
    RUN_JOINED,    /* a native run's times, and a counted run's work */
    RUN_MACHINE,   /* only roofs */
    RUN_CORRECTED, /* a counted run, with what counting added taken out of its times */
    RUN_KIND_COUNT
};

/* What a run is known to have missed, so that its efficiencies would be wrong. */
enum unseen {
    UNSEEN_MPI = 1,
    UNSEEN_OPENMP = 2,
    UNSEEN_GPU = 4,
    UNSEEN_PROCESSES = 8,
    UNSEEN_TIES = 16, /* between jobs that ran at once */
};

/* The work of two runs that were joined. */
enum difference { DIFFERS_NOWHERE, DIFFERS_IN_PART, DIFFERS_ANYWHERE, DIFFERENCE_COUNT };

/* How much is known of something that comes from the log of MPI calls. */
enum certainty { NOT_KNOWN, EXACT, ESTIMATED, CERTAINTY_COUNT };

struct result_run {
    char *id, *command, *eaves_version;
    int64_t exit_code, complete;
    int64_t started; /* since 1970 */
    int64_t elapsed, sample_period;
    int64_t longest_period; /* to which a thread's grew; 0 if none did */
    int64_t kind, counts_complete, exact_masks;
    char *counted_region;
    int64_t unseen;       /* a set of enum unseen */
    int64_t added, doubt; /* what a corrected run took beyond `elapsed`, and the error of that; NONE
                             if only its samples could be corrected */
    int64_t work_differs; /* an enum difference */
    int64_t has_causes;   /* not in format 3 */
    int64_t waits, replay;   /* each an enum certainty */
    char *user;              /* who ran it; NULL in format 3 */
    char *job_id, *account;  /* of the scheduler; NULL outside a job */
    int64_t allocated_cores; /* to the whole job; or NONE */
    int64_t shared_cores;    /* of those, which other work of the job may have used */
};

struct result_node {
    char *name;
    int64_t cores, cpus;    /* that the run's threads were allowed */
    int64_t available_cpus; /* that they could have been given */
    char *cpu_model;
    int64_t peak_memory, memory_limit; /* of the run's processes together; of its cgroup or node */
    int64_t memory_kills;              /* by the kernel, on the whole node */
    double cpu_quota;                  /* its cgroup's, in CPUs */
    int64_t periods, throttled_periods, throttled;
};

struct result_process {
    char *name;
    int64_t node, pid, rank, world_size;
    /* The ranks of one MPI_COMM_WORLD share it, and so does a crew: worker processes without MPI.
     * NONE keeps one out of efficiencies. */
    int64_t job;
    int64_t started; /* after the run's start */
    int64_t elapsed, startup, shutdown;
    int64_t fate, exit_code, signal;
    int64_t last_site;    /* the MPI call that the main thread was in at the end */
    int64_t last_context; /* its last sample, or the blocking call that it was in */
    int64_t program;      /* its module */
    int64_t is_counted;
    int64_t pool;         /* that has its threads, or that it stands for */
    int64_t most_threads; /* alive at once; 0 if that is not known */
    int64_t parent_pid, is_forked;
    int64_t crew_threads; /* only in the process that a crew's `job` names */
    int64_t peak_memory;
    int64_t is_blocked; /* at `last_context` */
};

/* In a large job, most processes have no threads of their own. Their rows by thread are added up,
 * by role, in the threads of one more process, which has no rank, no job and no times. */
struct result_pool {
    int64_t process, members;
    int64_t first_rank, last_rank; /* NONE for processes without MPI, which share a name */
};

/* The rows that a member had before they were pooled, for a report of that rank. See
 * result/packing.h. */
struct result_packed_process {
    int64_t process;
    int64_t is_whole; /* else it has only samples, and the light ones lack their callers */
    byte_list rows;
};

struct result_thread {
    char *cpus;
    int64_t process, tid, role;
    int64_t lives; /* how many threads, one after another, share this row */
    int64_t cpu, preempted;
    int64_t pooled; /* how many rows it is the sum of; 0 outside a pool */
    int64_t blockings;
    int64_t supervises; /* it works only while the workers that it started wait, so is none more */
};

struct result_region {
    char *name;
    int64_t has_stray_end, was_left_open;
};

/* Samples and sites are keyed by the set of regions that were open. */
struct result_region_member {
    int64_t region_set, region;
};

/* Up to `doubt`, as TALP defines them. */
struct result_process_time {
    int64_t process, region, calls, elapsed, threads;
    int64_t useful, mpi, imbalance, scheduling, serial, idle_during_mpi;
    int64_t resets, mpi_calls, parallel_regions, tasks;
    int64_t cycles, instructions; /* of the useful time */
    int64_t gpu, gpu_calls;
    int64_t doubt; /* of a corrected `elapsed` */
    /* With workers of every kind. The causes are those of `useful`, of `mpi_io`, which is part of
     * `mpi`, and of the further workers' time. They leave out idle time, which is what remains. */
    int64_t workers, cause[CAUSE_IDLE];
    int64_t mpi_io, pool_mpi, pool_gpu;
    double ideal_saving; /* on an ideal network, if the run has a replay; it may be negative */
};

struct result_thread_time {
    int64_t thread;
    int64_t region; /* NONE for the thread's whole life */
    /* Of the thread's own visits; NONE in a row for those that covered its process. */
    int64_t calls;
    int64_t time[STORED_STATE_COUNT];
};

struct result_bucket {
    int64_t thread, bucket, cpu;
    int64_t time[STORED_STATE_COUNT];
    int64_t cause[CAUSE_COUNT]; /* of the useful time, to which MPI-IO belongs here */
    /* The process's bytes, in the rows of its main thread; else 0. */
    int64_t resident, mapped;
};

/* A device as one process saw it. Its peaks are per second, from its attributes. */
struct result_gpu {
    char *name;
    int64_t process, interface, number;
    int64_t identity; /* the same for all processes that shared it */
    double dp_flops, sp_flops, bandwidth;
};

/* See struct gpu_use. A device that did nothing in a region has no row. */
struct result_gpu_time {
    int64_t gpu, region;
    int64_t own[DEVICE_STATE_COUNT], first[DEVICE_STATE_COUNT];
};

struct result_warning {
    char *text;
    char *code; /* what programs know it by; NULL in a result of format 3 */
};

struct result_tag {
    char *key, *value;
};

/* Of one set, in a list that is sorted by set. */
#define EACH_MEMBER(member, members, set)                                                  \
    for (const struct result_region_member *member = LIST_FLOOR(members, (uint64_t)(set)); \
         member && member->region_set == (set);                                            \
         member = member == (members).items ? NULL : member - 1)
