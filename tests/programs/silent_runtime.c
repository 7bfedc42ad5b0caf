/* With RUNTIME, a double for an OpenMP runtime that has neither OMPT nor GCC's entry points.
 * Without, a program that has it start a worker; with OpenMP, after a region in the compiler's own
 * runtime. */
#include <pthread.h>
#include <stdio.h>

#include "clocks.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
void run_on_worker(void (*body)(void));
int __kmpc_dispatch_next_4(void);

#ifdef RUNTIME
void __kmpc_barrier(void)
{
}

int __kmpc_dispatch_next_4(void)
{
    return 42;
}

static void *work(void *body)
{
    ((void (*)(void))body)();
    return NULL;
}

void run_on_worker(void (*body)(void))
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, (void *)body);
    pthread_join(worker, NULL);
}
#else
static void solve(void)
{
    BURN(0.2);
}

int main(void)
{
#pragma omp parallel
    BURN(0.001);
    run_on_worker(solve);
#ifndef _OPENMP
    printf("%d\n", __kmpc_dispatch_next_4());
#endif
    return 0;
}
#endif
// NOLINTEND(bugprone-reserved-identifier)
