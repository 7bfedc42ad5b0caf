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

/* The entries have no section, because no libc lacks them. */
#define NEXT(function)                                   \
    ({                                                   \
        static struct entry entry = {.name = #function}; \
        (lock_function *)entry_next(&entry);             \
    })

/* Not behind a sanitizer or another tool, to which a try is not the same as a lock. */
static bool may_try;

static void start(void)
{
    struct object object;
    may_try = process.run.sample_period &&
              object_find((uintptr_t)NEXT(pthread_mutex_lock), &object) &&
              module_role_of(&object) == MODULE_LIBC;
}

const struct probe locks_probe = {.start = start};

static __attribute__((noinline)) int wait_for(lock_function *take, void *lock, struct caller from)
{
    struct thread *thread = lock_wait_begin(lock, from, take);
    int failure = take(lock);
    if (thread)
        lock_wait_end(thread, lock);
    return failure;
}

/* With one thread libc locks without an atomic operation, but tries with one. */
static ALWAYS_INLINE bool should_try(const pthread_mutex_t *mutex)
{
    return LIKELY(may_try && !(LOAD(mutex->__data.__kind) & SPECIAL_MUTEX)) &&
           (LOAD(process.has_threads) || LOAD(mutex->__data.__lock));
}

#define WRAP_MUTEX(name, type, try)                                   \
    EXPORT int name(type *lock)                                       \
    {                                                                 \
        const pthread_mutex_t *mutex = (const pthread_mutex_t *)lock; \
        bool tries = should_try(mutex);                               \
        if (tries && LIKELY(!NEXT(try)(lock)))                        \
            return 0;                                                 \
        return !tries && LIKELY(!LOAD(mutex->__data.__lock))          \
                   ? NEXT(name)(lock)                                 \
                   : wait_for(NEXT(name), lock, CALLER());            \
    }
WRAP_MUTEX(pthread_mutex_lock, pthread_mutex_t, pthread_mutex_trylock)
WRAP_MUTEX(mtx_lock, mtx_t, mtx_trylock)

#define WRAP_LOCK(name, type, try)                                                              \
    EXPORT int name(type *lock)                                                                 \
    {                                                                                           \
        if (UNLIKELY(!may_try))                                                                 \
            return NEXT(name)((void *)lock);                                                    \
        return LIKELY(!NEXT(try)((void *)lock)) ? 0                                             \
                                                : wait_for(NEXT(name), (void *)lock, CALLER()); \
    }
WRAP_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t, pthread_rwlock_tryrdlock)
WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t, pthread_rwlock_trywrlock)
WRAP_LOCK(pthread_spin_lock, pthread_spinlock_t, pthread_spin_trylock)

#define WRAP_UNLOCK(name, type)                          \
    EXPORT int name(type *lock)                          \
    {                                                    \
        if (lock_is_wanted(lock))                        \
            lock_take_blame(lock, CALLER(), NEXT(name)); \
        return NEXT(name)((void *)lock);                 \
    }
WRAP_UNLOCK(pthread_mutex_unlock, pthread_mutex_t)
WRAP_UNLOCK(mtx_unlock, mtx_t)
WRAP_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t)
WRAP_UNLOCK(pthread_spin_unlock, pthread_spinlock_t)
