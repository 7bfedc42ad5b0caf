/* Wrappers for OpenMP's locks, `critical` and `ordered`. They serve every runtime: OMPT does not
 * tell a lock that is taken from one that is free, nor a try that failed from a wait. */
#include "runtime/contention.h"
#include "runtime/objects.h"
#include "sources/openmp/probe/runtimes.h"

#define FOUR_WORDS word a, word b, word c, word d
#define RETURN_ADDRESS plain_return_address((uintptr_t)__builtin_return_address(0))

typedef word lock_function(FOUR_WORDS);

/* A serial program may have a library of these, and no runtime. */
static void *stubs[ENTRY_COUNT];

static ALWAYS_INLINE lock_function *real_function(enum openmp_entry entry, const char *name,
                                                  uintptr_t caller)
{
    struct openmp_runtime *runtime = openmp_runtime_for(caller);
    if (UNLIKELY(runtime && !runtime->functions[entry]))
        runtime = openmp_llvm_runtime();
    if (LIKELY(runtime))
        return runtime->functions[entry];
    KEEP_ERRNO;
    if (!LOAD(stubs[entry]))
        STORE(stubs[entry], symbol_anywhere(name));
    return stubs[entry];
}
#define REAL(name) real_function(ENTRY_##name, #name, RETURN_ADDRESS)

/* A lock with no address goes by a number that none has. */
#define LOCK_IN(take, number) \
    ((const void *)((number) == 1 ? a : (number) == 3 ? c : 1 + (word)ENTRY_##take))

static __attribute__((noinline)) void wait_for(lock_function *take, const void *lock,
                                               struct caller from, FOUR_WORDS)
{
    struct thread *thread = lock_wait_begin(lock, from, take);
    take(a, b, c, d);
    if (thread)
        lock_wait_end(thread, lock);
}

#define WRAP_GIVING(take, give, number, then)                       \
    EXPORT void give(FOUR_WORDS)                                    \
    {                                                               \
        lock_function *real = REAL(give);                           \
        if (lock_is_wanted(LOCK_IN(take, number)))                  \
            lock_take_blame(LOCK_IN(take, number), CALLER(), real); \
        then;                                                       \
        real(a, b, c, d);                                           \
    }

#define WRAP_TAKING(take, as, number, is_free)                         \
    EXPORT void take(FOUR_WORDS)                                       \
    {                                                                  \
        lock_function *real = REAL(take);                              \
        if (is_free)                                                   \
            real(a, b, c, d);                                          \
        else                                                           \
            wait_for(real, LOCK_IN(as, number), CALLER(), a, b, c, d); \
    }

#define COUNT_USERS(take, number, change) \
    FETCH_ADD(lock_slot_of(LOCK_IN(take, number))->users, change)

#define WRAP_SECTION(unused, take, give, number)                       \
    WRAP_TAKING(take, take, number, COUNT_USERS(take, number, 1) <= 0) \
    WRAP_GIVING(take, give, number, COUNT_USERS(take, number, -1))
SECTIONS(, WRAP_SECTION)
WRAP_TAKING(__kmpc_critical_with_hint, __kmpc_critical, 3, COUNT_USERS(__kmpc_critical, 3, 1) <= 0)

#define WRAP_TURN(unused, take, give, number)                                      \
    WRAP_TAKING(take, take, number, !this_thread || !this_thread->record->in_team) \
    WRAP_GIVING(take, give, number, (void)0)
TURNS(, WRAP_TURN)

#define WRAP_LOCK(unused, take, give, try, number)                             \
    EXPORT void take(FOUR_WORDS)                                               \
    {                                                                          \
        lock_function *test = REAL(try);                                       \
        if (UNLIKELY(!test || !(int)test(a, b, c, d)))                         \
            wait_for(REAL(take), LOCK_IN(take, number), CALLER(), a, b, c, d); \
    }                                                                          \
    WRAP_GIVING(take, give, number, (void)0)
LOCKS(, WRAP_LOCK)
