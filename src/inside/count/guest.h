/* The cache's view of each thread, and its banks of count words. Nothing is ever unmapped: a guest
 * whose thread has ended passes to a new one. Call from the thread's own dispatcher unless noted.
 */
#pragma once

#include <ucontext.h>

#include "base/macros.h"
#include "count/bank.h"
#include "count/host.h"
#include "count/system.h"
#include "runtime/guest.h"

#define MOST_BANKS 64
#define DISPATCHER_STACK_SIZE ((size_t)128 << 10)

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
    uint32_t last_cpu; /* as its thread ended */
    int pins, saved_errno;
    enum following following;
    bool is_forked;
    bool is_inside;   /* it should be in the cache */
    bool has_escaped; /* since it last checked in */
    bool has_lock, has_saved_vectors;
    bool has_window;
    bool was_interrupted; /* by a sample, in the dispatcher */
    int64_t unsampled; /* our work since the last sample that began at one, so that none sees it */
    struct simulation *simulation; /* if all its accesses are traced */
    alignas(64) unsigned char vectors[VECTOR_AREA_SIZE];
};

extern THREAD_LOCAL struct guest *this_guest __attribute__((visibility("hidden")));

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

/* Makes it settle (see count/settle.h) at its next indirect branch, return, system call or pause.
 */
void guest_alert(struct guest *guest);
void guests_alert_others(const struct guest *self);
/* Gives GS back to the program. */
void guest_give_up(struct guest *guest);

/* NULL if there is no memory. */
struct bank *bank_new(struct guest *guest);
/* Drops what the bank has not published. Hold the lock. */
void bank_clear(struct bank *bank);
