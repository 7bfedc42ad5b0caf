/* The runtime's life in one process: start, fork and end. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"
#include "runtime/counter.h"
#include "runtime/guest.h"
#include "runtime/services.h"
#include "segment/node.h"
#include "segment/writer.h"

/* Set at the start, and again in the child of a fork; read from anywhere. */
struct process {
    bool active; /* false in launchers, outside `eaves run`, and after a failure to start */
    bool uses_counter;
    bool ignores_gpus;
    bool has_gpus;       /* atomic; runtime/gpu/core.h has started */
    uint32_t region_set; /* atomic */
    uint32_t generation; /* atomic; changes whenever an address may come to mean other code */
    uint32_t life;       /* 1, and one more in each child of a fork */
    uint32_t events_epoch, event_words; /* 0 without a plan of events */
    bool simulates_caches;              /* totals lag until the counter has read its buffer */
    uint64_t start_tick;
    struct thread *main_thread;
    client_listener *listeners[2]; /* TALP's and TAU's */
    const struct counter *counter; /* in a counted run */
    pid_t pid;
    struct segment segment;
    struct node node;
    struct run run;
};

extern struct process process __attribute__((visibility("hidden")));

/* Starts measuring, once. Wrappers call it because other libraries' constructors run first. */
void process_start(void);

/* For a stand-in: see runtime/services.h. */
bool process_start_alone(const char *rescue_path);
void process_tell_client(enum client_event event);

/* False in the child of a vfork, which shares our memory but is another process. */
bool process_is_measured(void);

/* Records the ending, or with ENDING_NONE takes back an exec that failed. Async-signal-safe. */
void process_end(enum ending ending, int exit_code);

/* Opens and closes region Global, from the thread that calls MPI_Init and MPI_Finalize. */
void process_begin_global(int rank, int world_size);
void process_end_global(void);

/* The name under which this library was preloaded. */
const char *process_library_path(void);

/* The `eaves` beside it, and the process's segment. */
const char *process_eaves_command(void);
const char *process_segment_path(void);

static inline uint64_t process_ticks(void)
{
    return clock_ticks(process.uses_counter);
}

static inline void process_count_losses(enum loss loss, uint64_t count)
{
    if (process.active)
        FETCH_ADD(process.segment.header->losses[loss], count);
}

static inline void process_count_loss(enum loss loss)
{
    process_count_losses(loss, 1);
}
