/* A result in memory: one list for each table of the file. docs/result-format.md describes them.
 *
 * A row's id is its position. Whole numbers are NONE where they are absent, and others NAN; times
 * are nanoseconds. Text is valid UTF-8 or NULL, and belongs to the result. After result_read, every
 * reference and enumeration is in range. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <sys/types.h>

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "events/plan.h"
#include "metrics/gpus.h"
#include "metrics/work.h"
#include "model/states.h"

#define RESULT_VERSION 4
#define RESULT_SUFFIX ".eaves"
#define TIMELINE_BUCKETS 64
#define GLOBAL_REGION 0
#define OWN_TIME_NAME "[eaves]" /* the function that stands for the runtime's wrappers */
#define UNKNOWN_COMMAND "[unknown]"
#define INCOMPLETE_STACK_NAME "[incomplete stack]"
#define NOT_SAMPLED_NAME "[not sampled]"
#define LOADING_NAME "[program loading]"
#define POOL_VARIABLE "EAVES_POOL_ABOVE"
#define MOST_POOLS 64 /* of one program */
#define SMALLEST_POOL 8

/* The values of these enumerations are stored. Only ever add to their ends. */

enum busy_level { BUSY_IDLE, BUSY_POOR, BUSY_OK, BUSY_IDEAL, BUSY_OVER, BUSY_LEVEL_COUNT };

enum fate {
    FATE_EXITED,
    FATE_REPLACED, /* by exec */
    FATE_KILLED,
    FATE_ABORTED, /* called MPI_Abort */
    FATE_QUIT,    /* a rank that called _exit before MPI_Finalize */
    FATE_RUNNING,
    FATE_COUNT
};

enum thread_role { ROLE_MAIN, ROLE_WORKER, ROLE_OTHER, ROLE_COUNT };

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

enum roof {
    ROOF_DP_FMA,
    ROOF_DP_VECTOR,
    ROOF_DP_SCALAR_FMA,
    ROOF_DP_SCALAR,
    ROOF_SP_FMA,
    ROOF_SP_VECTOR,
    ROOF_SP_SCALAR_FMA,
    ROOF_SP_SCALAR,
    ROOF_INT_VECTOR,
    ROOF_INT,
    ROOF_L1,
    ROOF_L2,
    ROOF_L3,
    ROOF_DRAM,
    ROOF_COUNT
};

enum event_source { EVENT_UNAVAILABLE, EVENT_MEASURED, EVENT_COUNTED, EVENT_SOURCE_COUNT };

/* Which of a thread's time a meter stands for. */
enum meter_kind {
    METER_LIFE,
    METER_COVERED, /* the visits to a region that covered its process */
    METER_OWN,     /* its own visits */
    METER_MARKER,  /* its finished visits to one of LIKWID's markers, in one group */
    METER_KIND_COUNT
};

/* Between the trips of a loop. From DEPENDENCE_FLOW on they tie the trips together. */
enum dependence_kind {
    DEPENDENCE_INDUCTION,
    DEPENDENCE_KEPT_LOAD, /* an element that the next trip could load again */
    DEPENDENCE_PRIVATE,   /* each trip writes it before it reads it */
    DEPENDENCE_REDUCTION,
    DEPENDENCE_FLOW,
    DEPENDENCE_ANTI,
    DEPENDENCE_OUTPUT,
    DEPENDENCE_CARRIED_SCALAR,
    DEPENDENCE_SHARED_UPDATE, /* several trips add to one element */
    DEPENDENCE_RECURRENCE,
    DEPENDENCE_EXIT, /* the data decide when the loop ends */
    DEPENDENCE_KIND_COUNT
};

enum reduction {
    REDUCTION_LAST,
    REDUCTION_SUM,
    REDUCTION_PRODUCT,
    REDUCTION_EXTREME,
    REDUCTION_AND,
    REDUCTION_OR,
    REDUCTION_XOR,
    REDUCTION_COUNT
};

enum access_pattern {
    PATTERN_UNKNOWN,
    PATTERN_CONSTANT,
    PATTERN_UNIT,
    PATTERN_FIXED,
    PATTERN_IRREGULAR,
    PATTERN_COUNT
};

/* Why a compiler did not vectorize a loop. Of several, the latest in this list tells the most. */
enum remark_cause {
    CAUSE_OTHER,
    CAUSE_NESTED,
    CAUSE_STATEMENT,
    CAUSE_COST,
    CAUSE_LAYOUT,
    CAUSE_TRIPS_UNKNOWN,
    CAUSE_BRANCHES,
    CAUSE_SCALAR_CYCLE,
    CAUSE_CALL,
    CAUSE_FLOAT_ORDER,
    CAUSE_ALIASING,
    CAUSE_DEPENDENCE,
    CAUSE_DISABLED,
    CAUSE_VECTORIZED,
    CAUSE_COUNT
};

struct result_run {
    char *id, *command, *eaves_version;
    int64_t exit_code, complete;
    int64_t started; /* since 1970 */
    int64_t elapsed, sample_period;
    int64_t kind, counts_complete, exact_masks;
    char *counted_region;
    int64_t unseen;       /* a set of enum unseen */
    int64_t added, doubt; /* what a corrected run took beyond `elapsed`, and the error of that; NONE
                             if only its samples could be corrected */
    int64_t work_differs; /* an enum difference */
};

struct result_node {
    char *name;
    int64_t cores, cpus;    /* that the run's threads were allowed */
    int64_t available_cpus; /* that they could have been given */
    char *cpu_model;
};

struct result_process {
    char *name;
    int64_t node, pid, rank, world_size;
    int64_t job; /* processes of one MPI_COMM_WORLD share it; NONE keeps one out of efficiencies */
    int64_t started; /* after the run's start */
    int64_t elapsed, startup, shutdown;
    int64_t fate, exit_code, signal;
    int64_t last_site;    /* the MPI call that the main thread was in at the end */
    int64_t last_context; /* its last sample */
    int64_t program;      /* its module */
    int64_t is_counted;
    int64_t pool;         /* that has its threads, or that it stands for */
    int64_t most_threads; /* alive at once; 0 if that is not known */
};

/* In a large job, most processes have no threads of their own. Their rows by thread are added up,
 * by role, in the threads of one more process, which has no rank, no job and no times. */
struct result_pool {
    int64_t process, members;
    int64_t first_rank, last_rank; /* NONE for processes without MPI, which share a name */
};

/* A site's time over the members of a pool that made the call. */
struct result_site_spread {
    int64_t pool, site;
    int64_t region;                      /* NONE for the whole run */
    int64_t ranks, least, most, slowest; /* the last is a process */
};

struct result_thread {
    char *cpus;
    int64_t process, tid, role;
    int64_t lives; /* how many threads, one after another, share this row */
    int64_t cpu, preempted;
    int64_t pooled; /* how many rows it is the sum of; 0 outside a pool */
};

struct result_region {
    char *name;
    int64_t has_stray_end, was_left_open;
};

/* Samples and sites are keyed by the set of regions that were open. */
struct result_region_member {
    int64_t region_set, region;
};

/* Of one set, in a list that is sorted by set. */
#define EACH_MEMBER(member, members, set)                                                  \
    for (const struct result_region_member *member = LIST_FLOOR(members, (uint64_t)(set)); \
         member && member->region_set == (set);                                            \
         member = member == (members).items ? NULL : member - 1)

struct result_process_time {
    int64_t process, region, calls, elapsed, threads;
    int64_t useful, mpi, imbalance, scheduling, serial, idle_during_mpi;
    int64_t resets, mpi_calls, parallel_regions, tasks;
    int64_t cycles, instructions; /* of the useful time */
    int64_t gpu, gpu_calls;
    int64_t doubt; /* of a corrected `elapsed` */
};

struct result_thread_time {
    int64_t thread;
    int64_t region; /* NONE for the thread's whole life */
    int64_t
        calls; /* of the thread's own visits; NONE in a row for those that covered its process */
    int64_t time[STORED_STATE_COUNT];
};

struct result_bucket {
    int64_t thread, bucket, cpu;
    int64_t time[STORED_STATE_COUNT];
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
    int64_t part; /* the innermost loop, of this function or of those that it is inlined in */
};

struct result_sample {
    int64_t thread, context, region_set, state;
    int64_t count, cpu;
    int64_t blocked; /* time asleep just before these samples */
    int64_t by_level[BUSY_LEVEL_COUNT];
    int64_t gpu_idle; /* of cpu: while no device of the process worked */
    /* What counting added. It is part of `cpu` unless the run is corrected. */
    int64_t added, doubt;
    int64_t stalled; /* of that, what was measured: translating and tracing, which come in bursts */
};

struct result_site {
    char *name;
    int64_t construct, function, file, line, address;
};

struct result_site_time {
    int64_t site, thread, region_set;
    int64_t calls, time, bytes, imbalance, scheduling, threads;
};

/* What a thread executed at a line. Its context starts at the function that the code is in, with no
 * callers. Where the context has a loop, `entries` and `trips` are that loop's; else `entries` are
 * calls of the function. */
struct result_work {
    int64_t thread, context, region_set;
    int64_t entries, trips;
    int64_t uncounted; /* sampled time outside the counter */
    struct work work;
};

struct result_machine {
    char *cpu_model, *host, *instruction_set;
    int64_t measured; /* since 1970 */
    int64_t packages, numa_nodes, cores, cpus;
    int64_t cache_bytes[CACHE_LEVELS]; /* of one cache */
    int64_t fork_time;                 /* to start all cores on a task and wait for them */
};

struct result_roof {
    int64_t roof, threads, per_second;
};

struct result_group {
    char *name, *summary;
    int64_t clock_hz, sockets, numa_nodes; /* for its formulas */
};

struct result_event {
    char *name, *counter;
    char *reason;  /* why it is unavailable */
    char *measure; /* if it is counted: see metrics/measures.h */
    int64_t group, source;
    int64_t is_for_socket;
};

struct result_metric {
    char *label, *formula;
    int64_t group;
};

struct result_meter {
    int64_t thread, kind, region, group;
    int64_t cpu;          /* on which the thread was last seen */
    int64_t calls, began; /* of a marker; the first visit began this long after the run did */
    int64_t time;
};

/* See struct event_value. Those of one meter lie together. */
struct result_event_count {
    int64_t meter, event, doubt;
    double count, running;
};

/* What an event counted before the overflows that fell in a context. */
struct result_event_sample {
    int64_t thread, context, region_set, event;
    double count;
};

struct result_timer {
    char *name, *groups;
    int64_t function; /* if the compiler put it there */
};

/* See struct segment_path. Only the inclusive figures of a path without a parent are whole. */
struct result_timer_path {
    int64_t thread, parent, timer;
    int64_t calls, subroutines, exclusive, inclusive;
};

struct result_timer_count {
    int64_t path, event;
    double exclusive, inclusive;
};

struct result_statistic {
    char *name;
    int64_t thread, path, count;
    double least, most, sum, squares;
};

struct result_note {
    char *key, *value;
    int64_t process;
};

struct result_tag {
    char *key, *value;
};

/* A process whose addresses were traced. */
struct result_trace {
    int64_t thread; /* its main one */
    int64_t tracing, windows, instructions;
    int64_t cache_bytes[CACHE_LEVELS]; /* as simulated for each thread */
};

struct result_footprint {
    int64_t touched, written; /* lines */
};

/* See struct segment_loop. */
struct result_traced_loop {
    int64_t part, traits, trips, longest_trips;
    struct result_footprint first, longest;
};

struct result_dependence {
    int64_t part, kind;
    int64_t source, sink; /* contexts without callers, in the earlier trip and in the later one */
    int64_t in_memory;
    int64_t is_forward; /* vector code would keep its order */
    int64_t reduction;
    int64_t least_distance, most_distance; /* in trips of the machine loop, up to FAR_DISTANCE */
};

struct result_access {
    int64_t part, context;
    int64_t size, reads, writes, pattern;
    int64_t count, on_stack;     /* in the windows */
    double stride, outer_stride; /* bytes from trip to trip, and from visit to visit */
    double miss_rate;            /* in the first cache */
};

struct result_remark {
    char *compiler, *text; /* its own words */
    int64_t loop, cause;
};

/* An accelerator, as its file describes it. Rates are per second. */
struct result_device {
    char *name;
    double dp_flops, sp_flops, bandwidth;
    double link_bandwidth; /* NAN if it shares the host's memory */
    double memory, threads, launch_seconds;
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

struct result_gpu_bucket {
    int64_t gpu, bucket;
    int64_t time[DEVICE_STATE_COUNT];
};

/* Of a GPU's runtime. The context's function is the one that was called. */
struct result_gpu_call {
    int64_t thread, context, region_set;
    int64_t calls, time;
};

struct result_kernel {
    char *name;
};

/* Its context and its set are those of the call that launched it. */
struct result_gpu_operation {
    int64_t gpu, kind, kernel, context, region_set;
    int64_t calls, time, bytes;
    int64_t replays, replay_time; /* of those: counted, so with no time of their own */
};

/* One metric of a marker's region or of a kernel, summed over the counted calls. A marker that has
 * no metrics has one row without. */
struct result_gpu_count {
    char *metric;
    int64_t thread; /* the process's first */
    int64_t region, kernel, interface, number;
    int64_t calls, counted_calls, time;
    double value;
};

struct result_source_line {
    char *text;
    int64_t file, line;
};

struct result_warning {
    char *text;
};

struct result {
    LIST(struct result_run) runs; /* exactly one */
    LIST(struct result_node) nodes;
    LIST(struct result_process) processes;
    LIST(struct result_thread) threads;
    LIST(struct result_region) regions;
    LIST(struct result_region_member) region_members;
    LIST(struct result_process_time) process_times;
    LIST(struct result_thread_time) thread_times;
    LIST(struct result_bucket) timeline;
    LIST(struct result_module) modules;
    LIST(struct result_file) files;
    LIST(struct result_function) functions;
    LIST(struct result_context) contexts;
    LIST(struct result_sample) samples;
    LIST(struct result_site) sites;
    LIST(struct result_site_time) site_times;
    LIST(struct result_source_line) source_lines;
    LIST(struct result_warning) warnings;
    LIST(struct result_loop) loops;
    LIST(struct result_loop_part) loop_parts;
    LIST(struct result_work) work;
    LIST(struct result_machine) machines; /* at most one */
    LIST(struct result_roof) roofs;
    LIST(struct result_group) groups;
    LIST(struct result_event) events;
    LIST(struct result_metric) metrics;
    LIST(struct result_meter) meters;
    LIST(struct result_event_count) event_counts;
    LIST(struct result_event_sample) event_samples;
    LIST(struct result_timer) timers;
    LIST(struct result_timer_path) timer_paths;
    LIST(struct result_timer_count) timer_counts;
    LIST(struct result_statistic) statistics;
    LIST(struct result_note) notes;
    LIST(struct result_tag) tags;
    LIST(struct result_trace) traces;
    LIST(struct result_traced_loop) traced_loops;
    LIST(struct result_dependence) dependences;
    LIST(struct result_access) accesses;
    LIST(struct result_remark) remarks;
    LIST(struct result_device) devices;
    LIST(struct result_gpu) gpus;
    LIST(struct result_gpu_time) gpu_times;
    LIST(struct result_gpu_bucket) gpu_timeline;
    LIST(struct result_gpu_call) gpu_calls;
    LIST(struct result_kernel) kernels;
    LIST(struct result_gpu_operation) gpu_operations;
    LIST(struct result_gpu_count) gpu_counts;
    LIST(struct result_pool) pools;
    LIST(struct result_site_spread) site_spreads;

    /* These are not stored. */
    char *origin;       /* the file that it was read from, or NULL */
    bool is_superseded; /* a later run under its name has left no result there */
};

/* The list is sorted. */
static inline bool id_list_has(const id_list *ids, int64_t id)
{
    const int64_t *found = LIST_FLOOR(*ids, (uint64_t)id);
    return found && *found == id;
}

/* The sets that have a region, and those that have the counted region. Sorted; the caller frees. */
id_list result_sets_with(const struct result *result, int64_t region);
id_list result_counted_sets(const struct result *result);

/* How many neighbouring ranks share a pool. */
static inline int64_t result_pool_size(int64_t world_size)
{
    return MAX(world_size / MOST_POOLS + !!(world_size % MOST_POOLS), SMALLEST_POOL);
}

/* The pool that a process stands for, or NULL for a real process. */
static inline const struct result_pool *result_pool_of(const struct result *result, int64_t process)
{
    int64_t pool = result->processes.items[process].pool;
    return pool != NONE && result->pools.items[pool].process == process ? &result->pools.items[pool]
                                                                        : NULL;
}

/* What to divide a thread's figures by, for those of one real thread. */
static inline int64_t result_thread_weight(const struct result *result, int64_t thread)
{
    return CLAMP(result->threads.items[thread].pooled, 1, INT32_MAX);
}

static inline bool result_has_counts(const struct result *result)
{
    return result->runs.items->kind != RUN_NATIVE && result->runs.items->kind != RUN_MACHINE;
}

/* Whether its work may be divided by its times. */
static inline bool result_has_rates(const struct result *result)
{
    const struct result_run *run = result->runs.items;
    return run->kind == RUN_CORRECTED ||
           (run->kind == RUN_JOINED && run->work_differs != DIFFERS_ANYWHERE);
}

/* The process that was traced the most for advice, or NULL. */
const struct result_trace *result_analysed(const struct result *result);

/* Whether its times were taken in the code cache for the sake of events. */
bool result_counts_events(const struct result *result);

/* The value of a note of any process, or NULL. */
const char *result_note(const struct result *result, const char *key);

/* Whether it stands for a library whose work depends on how long it waits. */
static inline bool function_is_runtime(int64_t kind)
{
    return kind == FUNCTION_MPI || kind == FUNCTION_OPENMP || kind == FUNCTION_GPU;
}

/* A native run with nothing in it, and no id yet. */
void result_begin(struct result *result, const char *command);
/* The permissions that a file at `path` must lack, if it is to hold the result's source lines. */
mode_t result_withheld_mode(const struct result *result, const char *path);

/* `path` must not exist, or be empty. */
bool result_write(const struct result *result, const char *path, struct error *error);

/* Free the result either way. */
bool result_read(struct result *result, const char *path, struct error *error);

/* Reads only `runs`. */
bool result_read_run(struct result *result, const char *path, struct error *error);

void result_warn(struct result *result, const char *format, ...) PRINTF_LIKE(2, 3);
void result_free(struct result *result);

/* `name`, with RESULT_SUFFIX added if it lacks it. The caller frees. */
char *result_name(const char *name);
