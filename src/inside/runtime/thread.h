/* The runtime's private view of each thread. A struct thread is never freed: when its thread ends
 * it may pass, with its record, to a new one. Only its own thread writes to it, but for
 * its creator before it starts, and for a change of the plan of events. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/call_tree.h"
#include "runtime/probe.h"
#include "runtime/process.h"
#include "runtime/sites.h"
#include "runtime/storage.h"
#include "runtime/unwind.h"
#include "runtime/usage.h"
#include "runtime/utilisation.h"

struct sampler {
    int timer, signal;
    bool has_timer;
    unsigned samples;
    int64_t cpu_offset; /* the record's CPU time, less this thread's clock */
    struct usage usage;
    struct call_tree tree;
    struct segment_moments *moments;
    struct utilisation_queue utilisation;
    struct call_path path; /* here, because the program may have chosen a small signal stack */
};

/* For known_paths.h. Starts zeroed, but for the share of its tree. */
struct known_paths {
    struct call_tree tree; /* apart from the sampler's, which may interrupt it */
    struct path_cache *cache;
    const struct known_path *last; /* that was found again */
};

/* For runtime/blocking.c. */
struct blocking {
    uintptr_t sp, return_address; /* of the call in progress */
    /* The stack's depth while it changes its records, which a signal handler must then leave
     * alone; else 0. */
    uintptr_t busy_at;
    uint64_t next_row, begun;
    uint32_t named_locks, paid_frames;
    const volatile void *awaited; /* see lock_wait_for_turn */
    struct segment_blocking *recent;
    struct known_paths paths;
    struct storage storage;
};

struct thread {
    struct segment_thread *record;
    uint64_t since;         /* the tick of the last transition */
    uint64_t next_row;      /* the tick at which the timeline is due a row */
    uint64_t next_boundary; /* the same, or 0 if every transition must take the slow way */

    uint64_t *words; /* its ROW_NOW; NULL until it reads events. See runtime/words.h */

    struct caller mpi_caller; /* of the MPI call in progress; its sp is 0 if there is none */

    struct team *works_for;    /* the team in which it is a worker */
    struct team *leads;        /* the innermost team that it leads */
    struct team *first_team;   /* storage for the teams that it leads */
    struct segment_site *task; /* of the explicit task that it runs */
    uint64_t useful_before_task, scheduling_before_team;
    struct eaves_region *recent_names[64];
    struct segment_visits *recent_visits[64];

    struct address_range stack;
    struct storage storage;
    struct sites sites;
    struct blocking blocking;
    struct sampler sampler;

    struct thread *next, *next_free; /* read by other threads */
    clockid_t cpu_clock;             /* 0 while no thread has this struct; read by other threads */
    bool made_by_openmp;
    bool is_mpi_setup; /* it is in MPI_Init or MPI_Finalize, or MPI started it there */
    bool starts_blocked;
    void *(*start_routine)(void *);
    void *start_argument;
    size_t stack_size;
    int cpu; /* to bind it to */

    alignas(64) char of_probes[];
};

extern THREAD_LOCAL struct thread *this_thread __attribute__((visibility("hidden")));

extern struct thread *newest_thread __attribute__((visibility("hidden"))); /* atomic */

/* Every struct thread, linked by `next`. Safe from any thread. */
static inline struct thread *threads_first(void)
{
    return LOAD(newest_thread);
}

/* A probe's `thread_size` bytes. They start zeroed, and pass to the next thread as they are. */
static ALWAYS_INLINE void *probe_data(const struct thread *thread, enum probe_id probe)
{
    return (char *)thread->of_probes + probe_offset(probe);
}
