/* A run's folder in a node's shared memory, where its processes and its collector meet.
 *
 * The folder holds a segment for each process, a task file for each `eaves run` that supervises a
 * command here, and the board. Locks on tmpfs tell who is alive, whatever the pid namespace: the
 * owner of a segment or task file holds a shared lock on it, and the collector an exclusive one on
 * the board. Joiners share a lock on the folder; the collector excludes them to remove it.
 *
 * Nothing here allocates, so it is safe in the child of a fork. Functions may change errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "segment/layout.h"

#define SHARED_MEMORY "/dev/shm"
#define BOARD_NAME "board"
#define SEGMENT_PREFIX "segment-"
#define TASK_PREFIX "task-"
#define RUNTIME_COPY_NAME "runtime"
#define BINARIES_SOCKET_NAME "binaries"
#define COLLECTOR_VERB "_collect"
#define PLAN_VERB "_plan"
#define TAU_VERB "_tau"
#define COLLECTOR_BOARD_DESCRIPTOR 3

/* The environment variable that carries a run to its processes, as
 * "ID,PERIOD,USER,IS_STEP,OUTPUT". */
#define RUN_VARIABLE "EAVES_RUN"

/* Keeps a process out of a run that its user did not ask for. */
#define OFF_VARIABLE "EAVES_OFF"

/* Lists of the regions to measure, and not to measure. */
#define INCLUDE_VARIABLE "EAVES_INCLUDE_REGIONS"
#define EXCLUDE_VARIABLE "EAVES_EXCLUDE_REGIONS"
#define NO_ANNOTATIONS_VARIABLE "EAVES_NO_ANNOTATIONS"

/* Set in a counted run, to one of the four values below it; and the optional limits of one. */
#define COUNT_VARIABLE "EAVES_COUNT"
#define COUNT_EXACTLY "exactly"
#define COUNT_FOR_RATES "rates" /* times are corrected, and hot masks are sampled */
#define COUNT_EXACTLY_FOR_RATES "exact-rates"
#define COUNT_TOTALS "totals" /* only for the sake of events */
#define COUNT_REGION_VARIABLE "EAVES_COUNT_REGION"
#define COUNT_RANKS_VARIABLE "EAVES_COUNT_RANKS"
#define ANALYSE_VARIABLE "EAVES_ANALYSE_RANK"
#define ANY_RANK "any"

/* The bytes that each rank's log of MPI calls may take, where the user chose that. */
#define LOG_VARIABLE "EAVES_LOG_BYTES"
#define SMALLEST_LOG (12 << 10)
#define LARGEST_LOG (128 << 20)

/* Without it, a program with GCC's AddressSanitizer refuses to start under a preload. */
#define ASAN_VARIABLE "ASAN_OPTIONS"
#define ASAN_OPTION "verify_asan_link_order=0"

/* A mask of the created threads to leave alone, in hexadecimal, and then the CPUs: "0,4,5,6". */
#define PIN_VARIABLE "EAVES_PIN"

/* A run with no sample period is one that a stand-in started by itself. It has no spool and no
 * result; its output is the report that the collector writes if the program is killed. */
struct run {
    uint64_t id;
    int64_t sample_period; /* nanoseconds of a thread's CPU time */
    uint32_t user;         /* who started it; a container may give that user another id */
    uint32_t is_step;      /* a site started it, for one step of a job: see launch/step.h */
    uint32_t may_slow;     /* nobody asked for that period; see runtime/sampler.h */
    char output[PATH_MAX]; /* absolute */
};

bool run_parse(struct run *run, const char *text);

#define BOARD_MAGIC UINT64_C(0x3472627365766165)
#define BUSY_SHARDS 8
#define BUSY_SLOTS 4096

enum board_phase {
    PHASE_COLLECTING,
    PHASE_MERGING, /* the node file is written */
    PHASE_DONE
};

/* Between processes in containers and the collector: see node/containers.h. */
enum runtime_copy { COPY_ABSENT, COPY_WANTED, COPY_READY, COPY_IMPOSSIBLE };
struct container_desk {
    uint64_t view; /* the collector's; 0 until it has started */
    uint32_t runtime_copy;
    uint32_t binaries_sent, binaries_taken;
};

#define PADDED_LIMITS 2
struct padded_limit {
    uint64_t real_soft, real_hard, soft, hard;
};

/* For runtime/traced_rank.c. */
struct traced_rank {
    int32_t rank; /* plus one; 0 on a node that traces none */
    int64_t useful_cpu;
};

/* How the latest children ended, as their parents learnt. An entry holds a pid in its high half,
 * and a status as from waitpid in its low one. Where the child's pid is not known, as after
 * `system`, it holds the parent's, negated. */
struct reaped {
    uint64_t count, entries[1024];
};

/* What all processes of a run on one node share. Every field that changes is atomic. */
struct board {
    uint64_t magic;
    uint64_t nonce; /* names this folder's node file */
    struct run run;
    char host[HOST_NAME_MAX + 1];
    int32_t running;       /* processes that have neither ended nor been found dead */
    uint32_t supervised;   /* an `eaves run` on this node will wait for the collector */
    uint32_t segments;     /* ever created */
    int64_t launchers_cpu; /* of those that have ended, which have no segment */
    uint32_t unmeasured;   /* processes that could not create a segment */
    uint32_t phase;
    int32_t collector_pid;
    uint32_t summary_claimed;
    uint32_t task_finishes; /* the supervisor has more to add, so it merges */
    uint32_t is_merge_due;
    uint32_t is_called_off;   /* the command could not be started */
    uint32_t is_set_aside;    /* no disk took the data */
    uint32_t has_steps;       /* a job's script has started some, which are runs of their own */
    int64_t busy_since;       /* when the collector last woke; 0 while it sleeps */
    struct instant heartbeat; /* the collector's last look */
    char message[1024];       /* why the collector failed */
    char result[PATH_MAX];    /* what it merged */
    char result_id[128];

    struct container_desk containers;
    struct reaped reaped;
    struct traced_rank traced;
    struct padded_limit limits[64][PADDED_LIMITS]; /* for runtime/limits.c, by pid */

    /* For runtime/utilisation.c. */
    uint64_t cpus[CPU_MASK_WORDS];         /* those that the run's threads may use */
    uint16_t core_of[CPU_MASK_WORDS * 64]; /* 1 + the first CPU of the same core; 0 if unknown */
    alignas(64) uint32_t busy[BUSY_SHARDS][BUSY_SLOTS];
};

struct node {
    char path[128];
    int folder; /* open, and locked, only between node_enter and node_leave */
    struct board *board;
};

/* "eaves-UID-", which starts the name of each of this user's folders. */
void node_name_prefix(char prefix[32]);

/* Creates or opens the run's folder, keeps it from being removed, and maps the board. */
bool node_enter(struct node *node, const struct run *run);

/* Starts a collector if none is alive, and releases the folder. The board stays mapped. */
bool node_leave(struct node *node, const char *eaves_command);

/* Opens an existing folder that is private to this user, or returns -1. */
int node_open_folder(const char *path);

/* Maps an open board, or returns NULL. */
struct board *node_map_board(int file);

/* A descriptor of the board with the collector's lock, or -1 if a collector holds it. */
int node_claim_collection(int folder);

/* Async-signal-safe. */
void node_note_reaped(struct board *board, int32_t pid, int status);

/* Maps the board, if the run has a folder on this node, and leaves the folder closed. */
bool node_visit(struct node *node, const struct run *run);

/* Whether the collector lives, and is held up as by a loaded file system. Async-signal-safe. */
bool node_is_held_up(const struct board *board);

/* The same for all processes that see the same files. Async-signal-safe. */
uint64_t node_view(void);

struct cpu_count {
    unsigned cores, cpus;
};

/* What the run's threads may use on this node, as far as they have told. Async-signal-safe. */
struct cpu_count node_count_cpus(const struct board *board);
