/* What all of the runtime knows of its process. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/pages.h"
#include "events/plan.h"
#include "runtime/clients.h"
#include "runtime/code_cache.h"
#include "runtime/guest.h"
#include "segment/node.h"
#include "segment/writer.h"

/* An interpreter in the process, as a probe has found it. Set as its objects are loaded. */
struct interpreter {
    bool is_readable;             /* atomic; there are scripts' frames to read */
    struct address_range code;    /* whose own frames say nothing beside those; may be empty */
    struct address_range binding; /* likewise; its MPI calls are the script's */
    struct address_range state;   /* which holds the lock of the whole interpreter */
};

/* Set at the start, and again in the child of a fork; read from anywhere. */
struct process {
    bool active;       /* false in launchers, outside `eaves run`, and after a failure to start */
    bool starts_ranks; /* it is a launcher other than eaves's own commands */
    bool uses_cpu_ticks;
    bool regions_are_watched; /* atomic; by a probe's change_regions */
    bool has_threads;         /* atomic; it has called pthread_create */
    bool has_spare_signal;    /* atomic; see signal_for_samples */
    uint32_t region_set;      /* atomic */
    uint32_t generation;      /* atomic; changes whenever an address may come to mean other code */
    uint32_t life;            /* 1, and one more in each child of a fork */
    uint32_t events_epoch, event_words; /* 0 without a plan of events */
    bool simulates_caches;              /* totals lag until the code cache has read its buffer */
    uint64_t start_tick;
    struct thread *main_thread;
    client_listener *listeners[2];       /* TALP's and TAU's */
    const struct code_cache *code_cache; /* in a counted run */
    struct interpreter interpreter;
    pid_t pid;
    struct segment segment;
    struct node node;
    struct run run;
    const char *library_path;     /* as this library was preloaded */
    char eaves_command[PATH_MAX]; /* the `eaves` beside it */
    char segment_path[sizeof((struct node *)0)->path + 64];
};

extern struct process process __attribute__((visibility("hidden")));
extern struct plan event_plan __attribute__((visibility("hidden"))); /* see runtime/words.h */

void process_tell_client(enum client_event event);

/* False in the child of a vfork, which shares our memory but is another process. */
bool process_is_measured(void);

/* With its sign, as "NAME=". Async-signal-safe. */
const char *environment_value(char *const *environment, const char *name_and_sign);

/* Whether a site's run must leave alone a program with that environment. Async-signal-safe. */
bool process_is_declined(char *const *environment);

/* Wakes the collector, and waits for 3 s at most; or for a minute, while that is held up.
 * Async-signal-safe. */
void process_await_collector(bool (*is_done)(const struct board *board));

static inline uint64_t process_ticks(void)
{
    return clock_ticks(process.uses_cpu_ticks);
}

static inline void process_count_losses(enum loss loss, uint64_t count)
{
    if (process.active)
        FETCH_ADD(process.segment.header->losses[loss], (uint32_t)MIN(count, INT32_MAX));
}

static inline void process_count_loss(enum loss loss)
{
    process_count_losses(loss, 1);
}
