/* The cache's view of each thread, and its banks of counters. Nothing is ever unmapped: a guest
 * whose thread has ended passes to a new one. Call from the thread's own dispatcher unless noted.
 */
#pragma once

#include <ucontext.h>

#include "base/macros.h"
#include "count/lookup.h"
#include "count/system.h"
#include "runtime/counter.h"
#include "runtime/guest.h"

#define FIRST_COUNTER 512 /* The bank's own fields have the first page. */
#define MOST_COUNTERS (1U << 21)
#define MOST_BANKS 64
#define DISPATCHER_STACK_SIZE ((size_t)128 << 10)

/* Whose work a bank counts. */
struct label {
    uint32_t thread; /* a record in the segment, or 0 */
    struct region_sets sets;
    uint32_t state; /* STATE_USEFUL, STATE_MPI, STATE_OMP_WAIT or STATE_GPU */
};

/* What inserted code keeps, and a signal handler must not lose. */
struct slots {
    uint64_t saved, saved_rax, loop_start;
    uint32_t exit; /* A load wider than its store would stall. */
};

/* A thread changes its label by pointing GS at another of these, which costs the same however many
 * counters there are. The counters follow, and then their values when they were last published.
 * The buffer comes last. */
struct bank {
    struct slots slots;
    uint64_t scratch;
    const void *gate;
    struct guest *guest;
    uint64_t room; /* bytes of the buffer of traced code that are still free */
    alignas(64) uint64_t tables[TABLE_COUNT]; /* other threads write these */
    alignas(64) struct label label;
    bool is_wanted; /* false outside the region that was asked for */
    bool is_dirty;
    bool is_traced;    /* its tables lead to traced code */
    bool is_recording; /* its buffer holds whole records */
    uint64_t last_use;
    alignas(64) struct counted_totals totals;
};

struct guest {
    greg_t registers[REG_EFL + 1];
    uint64_t on_signal_stack, entry_mask; /* see gate_enter */
    uint64_t is_held, mask;               /* signals are blocked until it leaves the dispatcher */
    uint64_t is_gone;                     /* it runs natively for good */
    stack_t signal_stack;
    greg_t wild_target; /* the last address that it went to natively, only to fault */
    struct bank *bank, *banks[MOST_BANKS];
    uint64_t uses;
    struct counted_totals *totals, kept_totals; /* in the bank, unless its work is left out */
    const struct segment_thread *record;
    struct guest *next;
    uint32_t is_free;
    int32_t tid;
    int pins, saved_errno;
    enum following following;
    bool is_forked;
    bool is_inside; /* it should be in the cache */
    bool has_lock, has_saved_vectors;
    bool has_window;
    bool was_interrupted; /* by a sample, in the dispatcher */
    int64_t unsampled; /* our work since the last sample that began at one, so that none sees it */
    struct simulation *simulation; /* if all its accesses are traced */
    alignas(64) unsigned char vectors[VECTOR_AREA_SIZE];
};

extern THREAD_LOCAL struct guest *this_guest __attribute__((visibility("hidden")));
extern const struct counter_host *host __attribute__((visibility("hidden")));

static inline uint64_t *bank_counters(struct bank *bank)
{
    return (uint64_t *)bank;
}

static inline uint64_t *bank_published(struct bank *bank)
{
    return (uint64_t *)bank + MOST_COUNTERS;
}

/* The dispatcher starts with only the general registers saved. It takes the lock this way before it
 * calls anything outside this folder, or touches shared data. Both may be called twice. */
void guest_lock(struct guest *guest);
void guest_unlock(struct guest *guest);
/* In place of guest_lock, to call other code without touching shared data. */
void guest_save_vectors(struct guest *guest);
/* Until the thread leaves the dispatcher. */
void guest_hold_signals(struct guest *guest);

/* A guest with one bank, or NULL. Hold the lock. */
struct guest *guest_obtain(void);
/* All of them, linked by `next`. From any thread. */
struct guest *guests_first(void);

static inline bool guest_is_main(const struct guest *guest)
{
    return guest->tid == host->segment->header->pid;
}

/* Switches to the bank for the thread's present label, and decides whether it is inside. */
void guest_settle(struct guest *guest);
void guest_use_label(struct guest *guest, struct label label);
/* Makes it settle at its next indirect branch, return, system call or pause. */
void guest_alert(struct guest *guest);
void guests_alert_others(const struct guest *self);
/* Gives GS back to the program. */
void guest_give_up(struct guest *guest);

/* Drops what the bank has not published. Hold the lock. */
void bank_clear(struct bank *bank);
