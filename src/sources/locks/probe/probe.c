/* The locks of pthreads and of C11, and so those of C++. Each is tried first, and timed only if it
 * is taken. */
#include <pthread.h>
#include <threads.h>

#include "runtime/contention.h"
#include "runtime/entries.h"
#include "runtime/modules.h"

/* Robust, or with a priority protocol: trying one has effects of its own. */
#define SPECIAL_MUTEX 0x70

typedef int lock_function(void *);

/* Each function, and the one that tries it. */
#define EACH_MUTEX(LOCK)                                             \
    LOCK(pthread_mutex_lock, pthread_mutex_t, pthread_mutex_trylock) \
    LOCK(mtx_lock, mtx_t, mtx_trylock)
#define EACH_OTHER_LOCK(LOCK)                                               \
    LOCK(pthread_rwlock_rdlock, pthread_rwlock_t, pthread_rwlock_tryrdlock) \
    LOCK(pthread_rwlock_wrlock, pthread_rwlock_t, pthread_rwlock_trywrlock) \
    LOCK(pthread_spin_lock, pthread_spinlock_t, pthread_spin_trylock)
#define EACH_UNLOCK(UNLOCK)                         \
    UNLOCK(pthread_mutex_unlock, pthread_mutex_t)   \
    UNLOCK(mtx_unlock, mtx_t)                       \
    UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t) \
    UNLOCK(pthread_spin_unlock, pthread_spinlock_t)

/* These have no section, because no libc lacks them. */
#define ENTRY(function, ...) static struct entry function##_entry = {.name = #function};
#define ENTRIES(function, type, try) ENTRY(function) ENTRY(try)
EACH_MUTEX(ENTRIES)
EACH_OTHER_LOCK(ENTRIES)
EACH_UNLOCK(ENTRY)

#define NEXT(function) ((lock_function *)entry_next(&function##_entry))
/* With no look-up, the way of a free lock needs no stack frame. */
#define KNOWN(function) ((lock_function *)LOAD(function##_entry.next))

/* Not behind a sanitizer or another tool, to which a try is not the same as a lock. All the
 * functions are known once this is set. */
static bool may_try;

static void start(void)
{
#define FIND(function, type, try) NEXT(function), NEXT(try);
    EACH_MUTEX(FIND)
    EACH_OTHER_LOCK(FIND)
    struct object object;
    may_try = process.run.sample_period &&
              object_find((uintptr_t)NEXT(pthread_mutex_lock), &object) &&
              module_role_of(&object) == MODULE_LIBC;
}

const struct probe locks_probe = {.start = start};

/* The wrappers end by jumping to these two, which so have the program for their caller. */
static __attribute__((noinline)) int take_slowly(void *lock, struct entry *entry, bool is_taken)
{
    lock_function *take = entry_next(entry);
    struct thread *thread = is_taken ? lock_wait_begin(lock, CALLER(), take) : NULL;
    int failure = take(lock);
    if (thread)
        lock_wait_end(thread, lock);
    return failure;
}

static __attribute__((noinline)) int give_up_slowly(void *lock, struct entry *entry)
{
    lock_function *give_up = entry_next(entry);
    if (lock_is_wanted(lock))
        lock_take_blame(lock, CALLER(), give_up);
    return give_up(lock);
}

#define TRY_FIRST(name, try) \
    (LIKELY(!KNOWN(try)((void *)lock)) ? 0 : take_slowly((void *)lock, &name##_entry, true))

/* With one thread libc locks without an atomic operation, but tries with one. */
#define WRAP_MUTEX(name, type, try)                                                           \
    EXPORT int name(type *lock)                                                               \
    {                                                                                         \
        const pthread_mutex_t *mutex = (const pthread_mutex_t *)lock;                         \
        if (UNLIKELY(!may_try || LOAD(mutex->__data.__kind) & SPECIAL_MUTEX))                 \
            return take_slowly(lock, &name##_entry, LOAD(mutex->__data.__lock));              \
        return LOAD(process.has_threads) || LOAD(mutex->__data.__lock) ? TRY_FIRST(name, try) \
                                                                       : KNOWN(name)(lock);   \
    }
EACH_MUTEX(WRAP_MUTEX)

#define WRAP_LOCK(name, type, try)                                                \
    EXPORT int name(type *lock)                                                   \
    {                                                                             \
        return LIKELY(may_try) ? TRY_FIRST(name, try)                             \
                               : take_slowly((void *)lock, &name##_entry, false); \
    }
EACH_OTHER_LOCK(WRAP_LOCK)

#define WRAP_UNLOCK(name, type)                                   \
    EXPORT int name(type *lock)                                   \
    {                                                             \
        lock_function *give_up = KNOWN(name);                     \
        return LIKELY(give_up) && !lock_is_wanted(lock)           \
                   ? give_up((void *)lock)                        \
                   : give_up_slowly((void *)lock, &name##_entry); \
    }
EACH_UNLOCK(WRAP_UNLOCK)
