/* The segment: one process's measurements, in a file that the process maps.
 *
 * It is a row of blocks. The first holds the header; each of the others starts with a struct block
 * and holds records of one kind. Records refer to each other by their offset in the file, 0 being
 * none. A record is written before it is counted, and records are never moved or freed, so the
 * file is a whole profile at every instant, even after SIGKILL.
 *
 * Unless a field says otherwise, only the thread that owns a record writes to it. Times named
 * "tick" are in the units of clock_ticks. Here are the core's records; a source's are in
 * its records.h. Change SEGMENT_VERSION with any change to either. */
#pragma once

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

#include "metrics/sizes.h"
#include "metrics/traces.h"
#include "model/states.h"

#define SEGMENT_MAGIC UINT64_C(0x6765737365766165)
#define SEGMENT_VERSION 13
#define SEGMENT_MAX_SIZE ((size_t)256 << 20)
#define BLOCK_SIZE ((size_t)1024)
#define TIME_BUCKETS 128
#define CPU_MASK_WORDS 32
#define GLOBAL_NAME "Global"

/* How many of the node's cores were busy during a sample. */
enum utilisation {
    UTILISATION_IDLE,
    UTILISATION_POOR,
    UTILISATION_OK,
    UTILISATION_IDEAL,
    UTILISATION_OVER,
    UTILISATION_COUNT
};

/* The phases of a process. A set of open regions is one of these, or the offset of a struct
 * segment_set. A process that never starts MPI stays in the first, which then counts as Global. */
enum region_set { REGION_SET_STARTUP, REGION_SET_GLOBAL, REGION_SET_SHUTDOWN, REGION_SET_COUNT };

/* The regions that cover the whole process, and those that cover one thread. */
struct region_sets {
    uint32_t process, thread;
};

/* Calls of a GPU's runtime have records of their own, by path. */
enum site_kind { SITE_MPI, SITE_PARALLEL, SITE_TASK, SITE_GPU, SITE_KIND_COUNT };

enum ending {
    ENDING_NONE,  /* running, or killed */
    ENDING_EXIT,  /* exit, or return from main */
    ENDING_QUICK, /* _exit */
    ENDING_EXEC,
    ENDING_COUNT
};

/* What the runtime could not measure. The merge turns each count into a warning. */
enum loss {
#define LOSS(name) LOSS_##name,
#include "model/ids.def"
    LOSS_COUNT
};

/* Whose measurements a block holds. A share that runs out of room stops alone; see writer.h. The
 * core's has threads and modules, which every source needs, so regions have one of their own. */
enum share {
#define SOURCE(name) SHARE_##name,
#include "model/ids.def"
    SHARE_regions,
    SHARE_log,
    SHARE_COUNT
};

/* One instant on all clocks. Two of them give the length of a tick. */
struct instant {
    uint64_t tick;
    int64_t monotonic, real;
};

/* What a stand-in for another tool tells the rest of the node. */
struct client_notice {
    uint64_t published_key; /* not 0: other processes with this key may ask for the times */
    uint32_t owes_report;
    uint32_t report_options; /* for whoever writes it instead */
};

#define LONGEST_COUNTED_REGION 255

struct count_plan {
    uint8_t is_asked, is_chosen,
        is_counted; /* the run is a counted one; of this rank; and it works */
    uint8_t samples_masks, corrects_times;
    uint16_t cycle;                          /* in picoseconds */
    uint8_t keeps_totals;                    /* it runs in the cache, for the sake of events */
    uint8_t tracing;                         /* an enum tracing */
    char region[LONGEST_COUNTED_REGION + 1]; /* empty: the whole process */
};

struct trace_summary {
    uint32_t cache_lines[CACHE_LEVELS]; /* as simulated for one thread */
    uint32_t windows;
    uint64_t instructions; /* whose dependences were followed */
};

/* Of the traffic between ranks; see sources/mpi/records.h. Times are ticks. */
struct traffic_summary {
    uint64_t last_progress; /* when a call last sent, received or completed something; 0 if off */
    uint64_t longest_pause; /* between two such moments */
    uint32_t is_polling;    /* since then */
    uint32_t has_many_callers; /* several threads may call MPI at once */
    uint32_t log_generation;   /* 0 while the log has every call */
    float heavy;               /* after that, it still has each call that took this long */
};

/* Bytes in a block of text, with no null. */
struct segment_text {
    uint32_t offset, length;
};

struct segment_header {
    uint64_t magic; /* written last */
    uint32_t version;
    uint32_t uses_cpu_ticks;
    struct instant start;
    int64_t loading_cpu; /* the main thread's CPU clock at the start; it runs on across exec */
    int32_t pid, parent_pid;
    int32_t rank, world_size;          /* world_size is 0 without MPI */
    uint64_t global_begin, global_end; /* ticks, or 0: MPI_Init returned, MPI_Finalize began */
    uint32_t main_thread;              /* the first thread, or the one that called MPI_Init */
    uint32_t aborted;                  /* MPI_Abort was called */
    uint32_t abort_site;               /* where, if it returned, as MPICH 5's does */
    uint32_t ending, forked;           /* forked: started by fork and not by exec */
    int32_t exit_code;
    uint32_t peak_threads; /* most threads in teams at once, with the main one */
    uint32_t most_threads; /* alive at once */
    uint64_t end_tick;
    int64_t process_cpu; /* at the ending, with threads that were never seen */
    /* Atomic; in bytes. The kernel's figure starts at that of the program before an exec, so it is
     * this one's only once it has grown. */
    int64_t peak_memory, inherited_peak;
    uint64_t pid_namespace, view; /* see node_view */
    int64_t family_cpu;           /* in a site's step, at the ending: with reaped children */
    char name[64];
    struct client_notice notice;
    struct count_plan count_plan;
    struct trace_summary traces;
    struct segment_text event_plan;
    /* The names of a struct segment_gpu_count's values, with commas. */
    struct segment_text gpu_metrics;
    uint32_t event_words;  /* the length of each row of words; see events/plan.h */
    uint32_t owes_profile; /* TAU's files have yet to be written */
    uint32_t program;      /* its module */
    uint32_t region_set;
    uint32_t jitdump;            /* a module, if a compiler in the program has mapped such a file */
    uint64_t full_shares;        /* atomic; a bit for each enum share that ran out of room */
    uint32_t losses[LOSS_COUNT]; /* atomic */
    struct traffic_summary traffic;
    alignas(64) uint64_t allocated; /* atomic */
};

enum block_kind {
    BLOCK_UNUSED,
#define RECORD(name) BLOCK_##name,
#include "model/ids.def"
    BLOCK_KIND_COUNT
};

struct block {
    uint16_t kind;
    uint16_t length; /* in blocks */
    uint32_t count;  /* records that are complete */
    uint32_t thread; /* the owner of the records, for the kinds that have one */
    uint32_t reserved;
};

enum module_role { MODULE_PROGRAM, MODULE_LIBC, MODULE_OPENMP, MODULE_EAVES, MODULE_GPU };

struct segment_module {
    struct block block;
    uint32_t role;
    uint32_t build_id_size;
    uint8_t build_id[32];
    int64_t modified; /* of the file, for modules with no build id */
    char path[];      /* to the end of the block, with a null */
};

/* A place in the code. Without a module (generated code) the address is absolute. In a script, the
 * module is a struct segment_routine, and the other two are the line. */
struct code {
    uint64_t address; /* as in the ELF file; for a caller, inside the call instruction */
    uint32_t module;
    uint32_t into_function; /* the distance from the start of its .eh_frame range */
};

/* A function of a script. Several records may be of the same one. */
#define IMPORT_NAME "import" /* with no file, it stands for all that finds and loads a module */
struct segment_routine {
    struct segment_text name, file;
    uint32_t line, reserved;
};

/* A function that a compiler inside the program made. The collector adds these to its copy. */
struct segment_symbol {
    uint64_t address, size;
    char name[152];
};

/* An ELF object that such a compiler keeps for debuggers. Its sections have their addresses. */
struct segment_object {
    struct block block;
    uint64_t size;
    uint8_t bytes[];
};

/* The links of a digital search tree, which only the writer follows. */
struct search_links {
    uint32_t sides[2];
};

/* A node of a thread's calling-context tree. A root has no parent and no code, and its address is
 * an enum root_kind. */
enum root_kind { ROOT_WHOLE, ROOT_INCOMPLETE, ROOT_KIND_COUNT };
struct segment_frame {
    struct search_links links;
    struct code code;
    uint32_t parent;
    uint32_t children, tallies; /* for the writer */
    uint32_t reserved;
};

/* The samples that ended in one frame, in one state and set of regions. Times in nanoseconds. */
struct segment_tally {
    uint32_t next; /* for the writer */
    uint32_t frame;
    uint32_t site; /* the MPI or GPU call in progress */
    struct region_sets sets;
    uint16_t state;
    uint8_t cause;
    uint8_t is_timed; /* they fell in a blocking call */
    uint32_t samples;
    uint32_t overflows; /* for the writer */
    int64_t cpu;
    int64_t uncounted;     /* of cpu, in a process that is counted: outside the cache */
    int64_t added;         /* of cpu: what the code cache is known to have taken */
    int64_t added_samples; /* those that fell in its work */
    int64_t blocked;       /* time asleep before these samples, in no call that was timed */
    int64_t preempted;     /* time without a core before them */
    int64_t kernel;        /* of cpu */
    int64_t faults, grown; /* page faults, and the bytes by which they raised the peak memory */
    /* Of cpu: while no device of the process worked. See sources/gpu/probe/core.h. */
    int64_t gpu_idle;
    int64_t by_utilisation[UTILISATION_COUNT]; /* of cpu; lags by a few samples */
};

/* When a thread's samples were taken. As it fills, neighbours are joined and keep the later one's
 * tally, so it is an even sample of the samples. No aggregate depends on it. */
#define MOST_MOMENTS 2040
#define MOMENT_SHIFT 20
struct segment_moments {
    struct block block;
    uint32_t used;
    uint32_t stride, in_last; /* samples for each moment, and so far in the last one */
    struct moment {
        uint32_t tally;
        uint32_t age; /* of the process, in nanoseconds >> MOMENT_SHIFT */
        float cpu;
    } at[MOST_MOMENTS];
};

/* One thread's totals for an MPI call site or an OpenMP construct. */
struct segment_site {
    struct search_links links;
    uint64_t calls, ticks, bytes;
    uint64_t sizes[SIZE_CLASSES];
    uint64_t imbalance_ticks, scheduling_ticks; /* summed over the teams that this thread led */
    struct code code;
    struct code body; /* of a parallel region, where GCC's entry points tell it */
    struct region_sets sets;
    uint16_t kind;
    uint8_t bytes_unknown, was_logged;
    uint32_t call;    /* the writer's number for the name */
    uint32_t threads; /* the largest team */
    char name[40];
};

/* What a blocking call is about: a file, or a lock that lies in a module's data. */
union blocked_on {
    struct segment_text file;
    struct {
        uint32_t module, address;
    } lock;
    uint64_t bits; /* 0 for none */
};

/* One thread's totals for the calls in which it may block: by path, operation and subject. They
 * change no state. See runtime/blocking.h. */
struct segment_blocking {
    uint32_t frame;
    uint32_t site;   /* the call of MPI-IO that it is */
    uint32_t holder; /* the frame that had the lock, in any thread's tree */
    uint16_t state, operation;
    struct region_sets sets;
    union blocked_on subject;
    uint64_t calls, ticks;
    uint64_t bytes, small_calls, most_bytes;
};

/* A thread's running totals of them: one for each cause from CAUSE_IO on, then MPI-IO's. */
#define BLOCKED_IN_MPI (CAUSE_COUNT - CAUSE_IO)
#define BLOCKED_COLUMNS (BLOCKED_IN_MPI + 1)
static inline unsigned blocked_column(const struct segment_blocking *blocking)
{
    return state_is_useful(blocking->state) ? operation_cause(blocking->operation) - CAUSE_IO
                                            : BLOCKED_IN_MPI;
}

/* Running totals of a thread. The entry of the current state lacks the interval that is open; a
 * reader derives it from the others, which all add up to the age of the process. */
struct thread_totals {
    uint64_t ticks[STATE_COUNT];
    uint64_t common_wait; /* waiting shared by all members, over the teams that this thread led */
    uint64_t calls[SITE_KIND_COUNT];
    uint64_t cycles, instructions; /* in useful states, up to the last transition or sample */
};

/* The same, summed over a process. */
struct process_totals {
    uint64_t main_mpi, main_gpu, main_otherwise; /* all but the main thread's useful time */
    uint64_t team_useful, team_mpi, team_gpu, wait, scheduling, common_wait;
    uint64_t calls[SITE_KIND_COUNT];
    uint64_t cycles, instructions;
};

/* A named region, with the visits that covered the whole process. */
struct segment_region {
    uint64_t began; /* the tick at which the open visit did, or 0 */
    uint64_t calls, elapsed;
    uint32_t threads, resets;
    uint32_t name; /* an offset, to bytes with no null */
    uint16_t name_length;
    uint8_t is_internal : 1, has_stray_end : 1, was_left_open : 1;
    bool may_stay_open : 1; /* it is a phase, which the next one or the process ends */
    bool may_name_type : 1; /* as a Kokkos kernel without a label does, mangled */
    struct process_totals totals, at_begin;
};

/* A set of open regions: its parent, with one more. The parent lies before it. A reset of the
 * region starts a new set, and what the earlier ones key is no longer the region's. To bound the
 * segment, one that is reset more often than this is in none. */
#define MOST_KEYED_RESETS 64
struct segment_set {
    uint32_t parent, region, resets;
};

/* One thread's own visits to a region. */
struct segment_visits {
    uint32_t thread, region;
    uint64_t calls, depth;
    uint32_t words;      /* a row of sums, less the thread's words while `is_metered` */
    uint32_t is_metered; /* the open visit is not part of one that covers the process */
    uint64_t ticks[STATE_COUNT], at_begin[STATE_COUNT];
};

/* One thread's time while a set covered the process. Useful and idle time follow from the rest. */
#define CREDITED_STATES STATE_ABSENT
static inline bool state_is_credited(enum thread_state state)
{
    return state != STATE_USEFUL && state != STATE_IDLE;
}
struct segment_credit {
    uint32_t thread, set;
    uint64_t ticks[CREDITED_STATES];
    uint32_t words, reserved;
};

/* Row k of a timeline holds running totals at (k + 1) << shift after the start of the process.
 * When the rows run out, every other one is dropped and the shift grows. */
struct time_axis {
    uint32_t shift, filled;
};

/* A thread's words as it last read them, as its last sample did, and as far as credits hold them.
 */
enum word_row { ROW_NOW, ROW_SAMPLED, ROW_CREDITED, THREAD_ROWS };

enum cpu_column { CPU_ALL, CPU_KERNEL, CPU_COLUMNS };

#define MOST_SLOWINGS 2

/* A thread, or several that lived one after another. */
struct segment_thread {
    struct block block;
    uint32_t state;
    uint32_t site; /* the MPI or GPU call in progress */
    struct thread_totals totals;
    uint64_t wait_before_team; /* ticks[STATE_OMP_WAIT] when it joined its team */
    uint32_t in_team;
    uint32_t region_set; /* of its own visits */
    uint32_t words;      /* THREAD_ROWS rows */
    uint32_t path;       /* of its open timers */
    uint64_t path_since; /* the tick of their last change */

    /* All that a worker and its leader exchange is on one cache line. The leader writes team_end;
     * the worker learns only later that its wait became idling. */
    alignas(64) uint64_t team_end;
    struct seat {
        uint64_t team;
        uint64_t wait_origin; /* the team's end, less this, is the worker's waiting */
        uint64_t scheduling;
    } seat;

    alignas(64) int64_t cpu; /* nanoseconds; at exit also written by the exiting thread */
    int64_t sampled_up_to;   /* the value of cpu at the sample in last_tally */
    int64_t preempted, kernel;
    uint32_t last_tally;
    uint32_t lives;
    uint32_t slowings; /* how often its sample period has doubled */
    int32_t tid;
    uint32_t is_worker;
    uint32_t is_helper;  /* MPI or a GPU's runtime started it */
    uint64_t born, died; /* ticks: its first life's start, and its last one's end or 0 */
    uint32_t last_cpu;   /* only with events */
    struct code start_routine;
    uint64_t cpus[CPU_MASK_WORDS];

    /* Written by the thread that calls MPI_Init and MPI_Finalize. */
    struct thread_totals at_global_begin, at_global_end;

    /* Written by whoever opens or closes a region for the process: the totals at that moment. */
    struct thread_totals credited;

    /* The blocking call in progress, or 0; its start; and the totals without it. */
    uint32_t blocking, blocking_column;
    uint64_t blocking_since;
    uint64_t blocked[BLOCKED_COLUMNS];

    struct time_axis cpu_axis, state_axis, blocked_axis; /* in nanoseconds, and two in ticks */
    uint64_t cpu_rows[TIME_BUCKETS][CPU_COLUMNS];
    uint64_t blocked_rows[TIME_BUCKETS][BLOCKED_COLUMNS];
    uint64_t state_rows[TIME_BUCKETS][STATE_COUNT];
};

_Static_assert(sizeof(struct segment_header) <= BLOCK_SIZE, "the header is one block");
