#include "sources/gpu/probe/polling.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "runtime/counting.h"
#include "runtime/objects.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/core.h"

#define PERIOD (100 * MILLISECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpu_poller *pollers[8];
static bool has_ended;

/* Gives the lock back. */
static void poll_all(bool is_final)
{
    KEEP_ERRNO;
    gpu_own_work++;
    for (size_t i = 0; !has_ended && i < LENGTH(pollers) && LOAD(pollers[i]); i++)
        pollers[i](is_final);
    gpu_own_work--;
    gpu_judge_samples(is_final);
    has_ended |= is_final;
    pthread_mutex_unlock(&lock);
}

void polling_run(void)
{
    if (gpu_is_started() && !gpu_own_work && !pthread_mutex_lock(&lock))
        poll_all(false);
}

void polling_try(void)
{
    if (gpu_is_started() && !gpu_own_work && !pthread_mutex_trylock(&lock))
        poll_all(false);
}

static void poll_at_exit(void)
{
    if (gpu_is_started() && process_is_measured() && !gpu_own_work && !pthread_mutex_lock(&lock))
        poll_all(true);
}

static void *poll_regularly(void *unused)
{
    while (!LOAD(has_ended)) {
        clock_sleep(PERIOD);
        polling_run();
    }
    return unused;
}

/* It is none of the program's threads, and takes none of its signals. */
static void start_thread(void)
{
    KEEP_COUNTING;
    __typeof__(pthread_create) *create = symbol_anywhere("pthread_create");
    uint64_t all = UINT64_MAX, before = 0;
    pthread_t thread;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    if (create && !create(&thread, NULL, poll_regularly, NULL)) {
        pthread_setname_np(thread, "eaves-gpu");
        pthread_detach(thread);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

void polling_add(gpu_poller *poller)
{
    for (size_t i = 0; i < LENGTH(pollers) && LOAD(pollers[i]) != poller; i++) {
        if (!COMPARE_EXCHANGE(pollers[i], NULL, poller))
            continue;
        atexit(poll_at_exit);
        if (!i)
            start_thread();
        return;
    }
}
