/* Work in and out of regions, by every kind of thread. Each unit is one FLOP. */
#include <eaves.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "units.h"

static sem_t wanted, done;

/* A library's pool, which knows nothing of regions. */
static void *serve(void *unused)
{
    while (!sem_wait(&wanted)) {
        work(1000);
        sem_post(&done);
    }
    return unused;
}

static void on_signal(int number)
{
    work(number == SIGUSR1);
}

static void do_all(void)
{
    raise(SIGUSR1);
    work(10);
#pragma omp parallel num_threads(2)
    work(100);
    sem_post(&wanted);
    sem_wait(&done);
}

static long steps(void)
{
    pthread_t pool;
    sem_init(&wanted, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&pool, NULL, serve, NULL);
    signal(SIGUSR1, on_signal);
    for (int step = 0; step < 50; step++) {
        do_all();
        eaves_region_begin("solve");
        do_all();
        eaves_region_begin("inner");
        work(5);
        eaves_region_end("inner");
        eaves_region_end("solve");
#pragma omp parallel num_threads(2)
        {
            eaves_region_begin("own");
            work(7);
            eaves_region_end("own");
        }
    }
    work(50000000);
    return 0;
}

/* More than a thread has banks for. */
static long many(void)
{
    char name[16];
    for (int i = 0; i < 600; i++) {
        snprintf(name, sizeof name, "r%d", i % 200);
        eaves_region_begin(name);
        work(1 + i % 200);
        eaves_region_end(name);
    }
    return 0;
}

MAIN(CASE(steps), CASE(many))
