/* The rows of the tables that reports print. docs/reports.md explains each column. Times are
 * seconds. Text is borrowed from the result or from the analysis. */
#pragma once

#include "metrics/pop.h"
#include "model/table.h"
#include "result/result.h"

/* Where something is in the source. */
struct place {
    const char *function, *file;
    int64_t line;
};

/* What rows of work add up to. */
struct counted {
    struct work work;
    int64_t calls;
    bool is_partial; /* some of it ran outside the counter */
};

struct work_figures {
    int64_t flops, dp_flops, sp_flops, hp_flops, x87_flops, by_width[WIDTH_COUNT], vector_bits;
    int64_t int_ops, bytes, bytes_loaded, bytes_stored, instructions, loads, stores, branches;
    int64_t is_whole;
    double vector_share, masked_share, fma_share;
    double count_error; /* from sampled masks, as a share */
};

struct run_row {
    const char *command, *verdict, *region, *started, *eaves_version;
    int64_t exit_code, complete, ranks, nodes, processes, threads, cores, samples, rank;
    double elapsed_s, cpu_s, useful_cpu_s, overhead_s, startup_s, shutdown_s, sample_period_s;
    double sampling_error, busy_cores, utilisation;
    const char *kind, *counted_region, *selected_ranks, *unseen;
    int64_t times_perturbed, exact_masks;
    double added_s, time_error;
    struct work_figures work;
};

struct region_row {
    const char *name;
    int64_t id, calls, processes, threads, devices;
    double elapsed_s;
    struct pop_sums sums; /* in thread-seconds */
    double total_s, idle_in_serial_s, lost_s;
    double doubt_s, time_error;
    int64_t times_perturbed;
    struct pop_efficiency efficiency;
    double cycles, instructions, cycled_s, ipc, frequency_hz; /* of the useful time */
    struct event_figures events;
    struct counted counted;
    struct work_figures work;
};

/* What samples add up to. */
struct weight {
    int64_t samples;
    double cpu, useful, blocked;
    double doubt; /* of a corrected `useful` */
    double by_level[BUSY_LEVEL_COUNT];
    double covered; /* of useful, in the ranks and the region that were counted */
    int64_t covered_samples;
};

/* Of a function, a module, a line or a node of a tree. */
struct hotspot_row {
    struct place place;
    const char *module, *kind, *source;
    int64_t function, depth, parent, calls;
    struct weight self;
    double total_s, self_share, total_share, self_error_s;
    struct event_figures events;
    struct counted counted;
    struct work_figures work;
};

/* Of a loop, or of one of its parts, whose parent is then the loop. */
struct loop_row {
    const char *name, *module, *kind;
    struct place place;
    int64_t id, end_line, address, depth, parent, entries, iterations;
    struct weight self;
    double total_s, total_share, mean_trips;
    const char *dependence, *verdicts;
    int64_t traced_trips;
    double footprint_bytes, stack_share;
    struct counted counted;
    struct work_figures work;
};

/* Of the simulated caches. Bytes are those between a level and the next. */
struct traffic_figures {
    double misses[CACHE_LEVELS], bytes[CACHE_LEVELS];
    double coverage; /* of the accesses in the traced processes */
};

struct cache_row {
    const char *name, *kind;
    struct place place;
    int64_t accesses;
    double miss_rate;
    struct traffic_figures traffic;
};

struct advice_row {
    struct loop_row loop;
    const char *short_name, *verdict, *summary, *label, *gain, *evidence, *action, *remark,
        *remark_text;
    int64_t number;
    int64_t needs_hardware; /* more cores than the run left idle, or a device */
    double time_s, share, visit_s, speedup_low, speedup_high, gain_low_s, gain_high_s;
};

struct dependence_row {
    const char *name, *kind, *through, *operation, *from, *to;
    struct place place, source, sink;
    int64_t least_distance, most_distance, ties_trips, is_forward;
};

struct access_row {
    const char *name, *where, *kind, *pattern;
    struct place place, at;
    int64_t size, instructions;
    double share, stack_share, stride, outer_stride, miss_rate;
};

/* Of one visit. */
struct offload_row {
    const char *name, *device, *objection, *answer;
    struct place place;
    int64_t pays;
    double host_s, threaded_s, parallelism, bytes, mpi_calls;
    double compute_s, memory_s, launch_s, copy_s, mpi_s, copying_speedup, resident_speedup;
};

struct build_row {
    const char *kind, *text;
    double share;
};

struct source_row {
    struct place place;
    const char *text;
    double self_s, total_s, heat;
    bool starts_passage;
    struct counted counted;
    struct work_figures work;
};

struct roofline_row {
    const char *label, *name, *kind, *region, *operations, *roof, *bound, *hottest_text;
    struct place place, hottest;
    int64_t peak; /* the highest roof of its operations */
    int64_t chart, calls, samples, threads, nodes, is_whole;

    double time_s, cpu_s, gflops, gintops, gbytes, rate_error, counting_error;
    int64_t times_perturbed;
    double rate, intensity;           /* of its operations */
    double intensities[CACHE_LEVELS]; /* against the simulated traffic beyond each cache */
    double roof_per_s, headroom, peak_headroom;
};

struct chart {
    const char *operations;
    const char *device; /* NULL for the host */
    int64_t threads;
    double roofs[ROOF_COUNT]; /* NAN for those of other operations */
};

struct machine_row {
    struct result_machine stored;
    const char *measured;
    double fork_s;
};

struct roof_row {
    const char *name, *unit;
    int64_t threads;
    double per_s;
};

struct thread_row {
    const char *process, *role, *cpus;
    int64_t id, rank, pid, tid, lives, calls;
    double lifetime_s, useful_s, waiting_s, mpi_s, omp_wait_s, omp_scheduling_s, idle_s, gpu_s;
    double cpu_s, useful_cpu_s, off_cpu_s, preempted_s;
    struct event_figures events;
    struct counted counted;
    struct work_figures work;
};

struct timeline_row {
    int64_t id, rank, tid, bucket;
    double start_s, length_s, useful_s, mpi_s, omp_wait_s, omp_scheduling_s, idle_s, cpu_s,
        off_cpu_s, gpu_s;
};

struct process_row {
    const char *name, *node, *fate, *where;
    int64_t id, rank, pid, threads, exit_code;
    double elapsed_s, useful_s, mpi_s, omp_s, cpu_s, outside_mpi_s, gpu_s;
    struct work_figures work;
};

struct site_row {
    const char *name;
    struct place place;
    int64_t calls, bytes, address, threads, ranks, max_rank;
    double time_s, mean_call_s, min_s, mean_s, max_s, imbalance_s, scheduling_s;
};

/* A device, however many processes used it. */
struct gpu_row {
    const struct result_gpu *stored; /* as one of them saw it */
    const char *name, *label, *interface, *node, *ranks;
    int64_t id, kernels, copies, bytes;
    double computing_s, copying_s, idle_s, busy_share;
    double shares[TIMELINE_BUCKETS][DEVICE_STATE_COUNT]; /* of each step of the whole run */
};

struct gpu_step_row {
    int64_t device, bucket;
    double start_s, length_s, computing_s, copying_s;
};

/* Kernels or copies of one name, or calls of a GPU's runtime: in all, on one device, or by one
 * path. */
struct operation_row {
    const char *name, *call, *path;
    struct place place;
    int64_t kernel, context, kind, device, devices, calls, bytes;
    int64_t flops, precision_flops[PRECISION_COUNT], is_whole;
    double time_s, share, mean_s, most_s, bytes_per_s;
};

struct gpu_counter_row {
    const char *region, *kernel, *metric;
    int64_t rank, number, calls, counted_calls;
    double time_s, value;
};

/* What one event adds up to. */
struct event_sum {
    double count, running;
    enum doubt doubt; /* of any part */
};

/* An event or a metric of a group, in a region. */
struct counter_row {
    const char *region, *group, *name, *kind, *counter, *source, *note;
    double value, running;
};

/* A timer or a path of timers, in one thread or as the mean of all. Its unit is the metric's. */
struct timer_row {
    const char *name, *groups, *metric, *unit, *scope;
    struct place place;
    int64_t id, node, context, thread; /* NONE for the mean */
    int64_t is_path;
    double calls, subroutines, exclusive, inclusive, per_call, share;
    double order; /* by which it is sorted */
    const char *source;
};

struct statistic_row {
    const char *name, *scope;
    int64_t id, node, context, thread, count;
    double least, most, mean, deviation, squares;
};

/* Put a name from the program last in the evidence, so that the summary's cut loses no figure. */
struct finding_row {
    const char *kind, *title, *evidence, *action;
    struct place place;
    double gain_s;
};

struct quality_row {
    const char *check, *name, *found, *wanted, *remedy;
    int64_t passed;
    double value;
};

struct warning_row {
    const char *text;
};
