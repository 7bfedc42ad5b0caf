/* Each thread counts its hits in its own element of one array. -DFIXED spreads the elements out. */
#include <omp.h>
#include <stdio.h>

#define TRIES 60000000
#define MOST_THREADS 1024

static struct {
#ifdef FIXED
    _Alignas(64)
#endif
        _Atomic long count;
} hits[MOST_THREADS];

int main(void)
{
#pragma omp parallel
    {
        int thread = omp_get_thread_num() % MOST_THREADS;
#pragma omp for
        for (int i = 0; i < TRIES; i++)
            hits[thread].count += i % 3 == 0;
    }
    long sum = 0;
    for (int thread = 0; thread < MOST_THREADS; thread++)
        sum += hits[thread].count;
    printf("%ld\n", sum);
    return 0;
}
