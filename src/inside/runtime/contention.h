/* Who waits for a lock, and who is to blame. Only a thread that finds its lock taken is timed. It
 * marks the lock, and whoever gives up a marked lock leaves its own call path there for the waiter.
 * So a free lock costs one load. Locks share a small table, by their address.
 *
 * From any thread. Keeps errno. */
#pragma once

#include "runtime/blocking.h"

#define LOCK_SLOT_BITS 9

struct hold {
    uint32_t frame, lock; /* the latter has the low bits of its address */
    uint64_t ended, length;
};

/* All atomic. Threads that race here can only blame the wrong one of two real holders. */
extern struct lock_slot {
    alignas(64) int16_t waiters;
    int16_t users; /* holders and waiters, of locks that cannot be tried */
    uint32_t lock; /* of the latest waiter */
    uint64_t wanted_since;
    struct hold last, longest;
} lock_slots[1 << LOCK_SLOT_BITS] __attribute__((visibility("hidden")));

extern bool locks_are_contended __attribute__((visibility("hidden"))); /* any, ever; atomic */

static ALWAYS_INLINE struct lock_slot *lock_slot_of(const volatile void *lock)
{
    return &lock_slots[hash_word((uintptr_t)lock) >> (64 - LOCK_SLOT_BITS)];
}

static ALWAYS_INLINE bool lock_is_wanted(const volatile void *lock)
{
    return LOAD(locks_are_contended) && UNLIKELY(LOAD(lock_slot_of(lock)->waiters) > 0);
}

/* Around the call that waits. The first returns NULL if it is not timed; skip the second then. */
struct thread *lock_wait_begin(const volatile void *lock, struct caller from, const void *callee);
void lock_wait_end(struct thread *thread, const volatile void *lock);

/* For a lock that is made of a mutex and a condition, as Python's is. Call it before each wait on
 * the condition; those are one wait, which ends as this thread gives up the mutex. */
void lock_wait_for_turn(const volatile void *mutex, struct caller from, const void *callee);

/* Just before a lock that is wanted is given up. */
void lock_take_blame(const volatile void *lock, struct caller from, const void *callee);

/* In the child of a fork. */
void locks_forget(void);
