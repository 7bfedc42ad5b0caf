/* Timers, as TAU has them: a stack for each thread, with exclusive and inclusive time and events.
 * They are kept by the path of the innermost few, so memory depends on the program's structure and
 * never on its length. Call from the thread that is given. A signal handler that interrupts one of
 * these is not timed. They keep errno. */
#pragma once

#include "runtime/words.h"
#include "sources/timers/records.h"

struct eaves_region;

struct timers {
    struct segment_path *path; /* NULL until the thread has started a timer */
    struct open_timer {
        struct segment_path *path;
        uintptr_t key;      /* a function, a region or an MPI call's name */
        uintptr_t sp, from; /* of a function's hook; else 0 */
        uintptr_t caller;   /* where that function returns to */
    } * stack;
    uint32_t depth, capacity;
    uint32_t generation; /* of the code that `steps` knows */
    bool is_busy;
    struct record_map steps; /* from a key and a path, to the next path */
};

static ALWAYS_INLINE struct timers *timers_of(const struct thread *thread)
{
    return probe_data(thread, PROBE_timers);
}

/* For all threads. Timers that are running can still be stopped. */
void timers_enable(bool are_enabled);

/* Starts the thread's outermost timer, if it has none. */
void timers_begin(struct thread *thread);
void timers_end_thread(struct thread *thread);

/* The time between these two is eaves's own, and belongs to no timer. */
void timers_pause(struct thread *thread);
void timers_resume(struct thread *thread);

/* A named timer is also a region. It may be stopped out of turn, and those above it then go on. */
void timer_start(struct thread *thread, struct eaves_region *region);
void timer_stop(struct thread *thread, struct eaves_region *region);

/* It runs until the timer beneath it stops, or gets another. The region only lends its name. */
void timer_start_parameter(struct thread *thread, struct eaves_region *name);

/* Just after the thread's transitions. `name` must be the same constant for both. */
void timer_start_mpi(struct thread *thread, const char *name);
void timer_stop_mpi(struct thread *thread, const char *name);

void timer_enter_function(struct thread *thread, struct open_timer function);
void timer_leave_function(struct thread *thread, uintptr_t function);

/* Zeroes the thread's figures. Timers that are running count from now. */
void timers_purge(struct thread *thread);
