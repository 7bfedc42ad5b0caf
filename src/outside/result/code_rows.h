/* The rows that name the program's code, and what several sources find there: samples, calls and
 * work. The rules of result/result.h hold. */
#pragma once

#include "metrics/sizes.h"
#include "metrics/work.h"
#include "model/states.h"
#include <stdint.h>

/* The values of enumerations are stored. Only ever add to their ends. */

enum busy_level { BUSY_IDLE, BUSY_POOR, BUSY_OK, BUSY_IDEAL, BUSY_OVER, BUSY_LEVEL_COUNT };

/* All but the first name time that has no code of the program's own. */
enum function_kind {
    FUNCTION_CODE,
    FUNCTION_MPI,
    FUNCTION_OPENMP,
    FUNCTION_OTHER,
    FUNCTION_GPU,
    FUNCTION_KIND_COUNT
};

enum construct { CONSTRUCT_MPI, CONSTRUCT_PARALLEL, CONSTRUCT_TASK, CONSTRUCT_COUNT };

/* What the calls of a site are for, where that changes what their time means. */
enum site_role {
    SITE_ORDINARY,
    SITE_SETS_UP, /* starts or ends MPI, and so lies outside Global */
    SITE_FILE_IO,
    SITE_SPAWNS,
    SITE_WAITS_UNSEEN, /* may wait for other ranks, in a way that the log does not follow */
    SITE_ROLE_COUNT
};

struct result_module {
    char *path, *build_id;
    char *identity; /* the same for the same file, wherever it lies */
};

struct result_file {
    char *path;
};

struct result_function {
    char *name;
    int64_t kind, module, file, line;
    int64_t address;      /* in the module; NONE if only seen inlined */
    int64_t work_differs; /* or may, between two runs that were joined */
};

/* A loop of the source, or of the machine code where there are no lines. */
struct result_loop {
    int64_t parent, function, file, line, end_line;
    int64_t address; /* only without a line */
};

/* One of the machine loops that a source loop became. */
struct result_loop_part {
    int64_t loop, kind, address;
    int64_t has_trips, has_entries;
};

/* A node of the calling-context tree: a line of a function. Its parent comes before it. */
struct result_context {
    int64_t parent, function, file, line, inlined;
    int64_t part;      /* the innermost loop, of this function or of those that it is inlined in */
    int64_t construct; /* the line of the OpenMP directive whose body it is in, or 0 */
};

/* A thread's time at one call path. A row for time off the CPU has no samples. */
struct result_sample {
    int64_t thread, context, region_set, state;
    int64_t count, cpu;
    int64_t blocked; /* time asleep just before these samples, in no call that was timed */
    int64_t by_level[BUSY_LEVEL_COUNT];
    int64_t gpu_idle; /* of cpu: while no device of the process worked */
    /* What counting added. It is part of `cpu` unless the run is corrected. */
    int64_t added, doubt;
    int64_t stalled; /* of that, what was measured: translating and tracing, which come in bursts */
    int64_t cause;
    /* A thread's rows add up to its life. Time in a blocking call is all in the row of that call.
     */
    int64_t wall;
    int64_t no_core;       /* of wall, where the cause is useful */
    int64_t kernel;        /* of cpu */
    int64_t faults, grown; /* page faults, and the bytes by which they raised the peak memory */
};

static inline bool sample_is_useful(const struct result_sample *sample)
{
    return state_is_useful(sample->state) && cause_is_useful(sample->cause);
}

/* Adds its wall time, times a factor. */
static inline void sample_add_causes(const struct result_sample *sample, double factor,
                                     double sums[CAUSE_COUNT])
{
    sums[sample->cause] += factor * (double)(sample->wall - sample->no_core);
    sums[CAUSE_NO_CORE] += factor * (double)sample->no_core;
}

/* When a process's samples were taken: a bounded, even choice of them, weighted to stand for all.
 */
#define MOMENT_STEPS 256 /* of the run; four to each of the timeline's */
struct result_moment {
    int64_t process, context, region_set, step;
    int64_t count, cpu;
};

/* A file, a lock or a variable. */
struct result_subject {
    char *name;
};

/* Calls on files, and waits for locks. The context ends in the function that was called. */
struct result_blocking {
    int64_t thread, context, region_set, operation, subject;
    int64_t holder; /* the context in which the lock was given up */
    int64_t calls, time, bytes, small_calls, most_bytes;
};

struct result_site {
    char *name;
    int64_t construct, function, file, line, address, role;
};

struct result_site_time {
    int64_t site, thread, region_set;
    int64_t calls, time, bytes, imbalance, scheduling, threads;
    int64_t sizes[SIZE_CLASSES]; /* how many messages were of each */
};

/* What the time in an MPI call was. All before the transfer are waits for another rank. */
enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_COLLECTIVE,
    WAIT_TRANSFER,
    WAIT_UNKNOWN,
    WAIT_KIND_COUNT
};

/* The part of all ranks' waits at a site that has one cause. */
struct result_delay {
    int64_t site, region_set, kind;
    int64_t context,
        cause;           /* the excess of work on the late ranks; NONE if it was something else */
    int64_t is_transfer; /* they were late by their own messages */
    int64_t time;
    int64_t turns;               /* of that time: the waiting rank's turn came next */
    int64_t process, of_process; /* that caused the most of it, and how much */
};

/* A site's time over the members of a pool that made the call. */
struct result_site_spread {
    int64_t pool, site;
    int64_t region;                      /* NONE for the whole run */
    int64_t ranks, least, most, slowest; /* the last is a process */
};

/* What a thread executed at a line. Its context starts at the function that the code is in, with no
 * callers. Where the context has a loop, `entries` and `trips` are that loop's; else `entries` are
 * calls of the function. */
struct result_work {
    int64_t thread, context, region_set;
    int64_t entries, trips;
    int64_t uncounted; /* sampled time that ran without being counted */
    struct work work;
};

struct result_source_line {
    char *text;
    int64_t file, line;
};
