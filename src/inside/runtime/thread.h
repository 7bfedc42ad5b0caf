/* The runtime's private view of each thread. A struct thread is never freed: when its thread ends
 * it may pass, with its record, to a new one. Only its own thread writes to it, but for
 * its creator before it starts, and for a change of the plan of events. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/process.h"
#include "runtime/sampler.h"
#include "runtime/sites.h"
#include "runtime/storage.h"
#include "runtime/unwind.h"
#include "sources/counters/probe/events.h"
#include "sources/gpu/probe/calls.h"
#include "sources/mpi/probe/bytes.h"
#include "sources/timers/probe/timers.h"

struct thread {
    struct segment_thread *record;
    uint64_t since;         /* the tick of the last transition */
    uint64_t next_row;      /* the tick at which the timeline is due a row */
    uint64_t next_boundary; /* the same, or 0 if every transition must take the slow way */

    struct timers timers;

    struct caller mpi_caller; /* of the MPI call in progress; its sp is 0 if there is none */

    struct team *works_for;    /* the team in which it is a worker */
    struct team *leads;        /* the innermost team that it leads */
    struct team *first_team;   /* storage for the teams that it leads */
    struct segment_site *task; /* of the explicit task that it runs */
    uint64_t useful_before_task, scheduling_before_team;
    uintptr_t task_creator; /* a wrapper's hint to the OMPT callback that follows */
    uintptr_t region_body;  /* likewise, with region_caller */
    struct caller region_caller;
    struct known_caller {
        const void *code;
        uintptr_t callback_sp;
        struct caller caller;
    } known_callers[16]; /* of OMPT's regions, to save unwinding */
    struct type_sizes type_sizes;
    struct eaves_region *recent_names[64];
    struct segment_visits *recent_visits[64];
    const void *ompt_task; /* identifies the explicit task that OMPT last switched to */

    struct address_range stack;
    struct storage storage;
    struct sites sites;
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

    struct thread_events events;
    struct thread_gpu gpu;
};

extern THREAD_LOCAL struct thread *this_thread __attribute__((visibility("hidden")));

/* For a thread that did not come through pthread_create. Not async-signal-safe. */
struct thread *thread_adopt(void);

/* The calling thread, or NULL if it is not measured. Keeps errno. */
static inline struct thread *thread_current(void)
{
    return LIKELY(this_thread) ? this_thread : thread_adopt();
}

bool threads_start(void);

/* In the child of a fork, where none of the parent's threads exist. */
void threads_forget(void);

/* Every struct thread, linked by `next`. Safe from any thread. */
struct thread *threads_first(void);

/* Brings the CPU time of all living threads up to date. Async-signal-safe. */
void threads_record_cpu(void);
