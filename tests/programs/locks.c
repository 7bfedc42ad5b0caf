/* locks KIND: one thread holds a lock of that kind, and the other waits for it. Prints the wait. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <threads.h>

#include "clocks.h"

#define HOLD 0.2

static pthread_mutex_t the_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t the_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t the_spin;
static mtx_t the_mtx;
static omp_lock_t the_omp;
static omp_nest_lock_t the_nest;
static _Atomic int is_held;
static const char *kind;

#define IS(name) (!strcmp(kind, #name))
#define LOCKED(name, take, give_up, body) \
    if (IS(name)) {                       \
        take(&the_##name);                \
        body;                             \
        give_up(&the_##name);             \
    }
#define UNDER_LOCK(take_rwlock, body)                             \
    LOCKED(mutex, pthread_mutex_lock, pthread_mutex_unlock, body) \
    LOCKED(rwlock, take_rwlock, pthread_rwlock_unlock, body)      \
    LOCKED(spin, pthread_spin_lock, pthread_spin_unlock, body)    \
    LOCKED(mtx, mtx_lock, mtx_unlock, body)                       \
    LOCKED(omp, omp_set_lock, omp_unset_lock, body)               \
    LOCKED(nest, omp_set_nest_lock, omp_unset_nest_lock, body)    \
    if (IS(critical)) {                                           \
        _Pragma("omp critical(the_critical)") body;               \
    }                                                             \
    if (IS(ordered)) {                                            \
        _Pragma("omp ordered") body;                              \
    }

static void stay(void)
{
    is_held = 1;
    BURN(HOLD);
}

static __attribute__((noinline)) void hold(void)
{
    UNDER_LOCK(pthread_rwlock_wrlock, stay())
    is_held = 2;
}

static __attribute__((noinline)) void want(void)
{
    while (!is_held)
        ;
    double began = now(), got = 0;
    UNDER_LOCK(pthread_rwlock_rdlock, got = now())
    printf("%f\n", got - began);
}

int main(int count, char **words)
{
    kind = words[count - 1];
    pthread_spin_init(&the_spin, PTHREAD_PROCESS_PRIVATE);
    mtx_init(&the_mtx, mtx_plain);
    omp_init_lock(&the_omp);
    omp_init_nest_lock(&the_nest);
#pragma omp parallel for ordered schedule(static, 1) num_threads(2)
    for (int i = 0; i < 2; i++)
        (i ? want : hold)();
    return 0;
}
