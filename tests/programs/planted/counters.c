/* false_sharing count_up: each thread adds to its element of one array. */
#include <omp.h>

#include "planted.h"

static _Alignas(64) long counters[64];

static NAMED void count_up(long *counter)
{
    for (int i = 0; i < 20000000; i++)
        __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

int main(int count, char **words)
{
    (void)words;
#pragma omp parallel num_threads(2)
    count_up(&counters[count > 1 ? 32 * omp_get_thread_num() : omp_get_thread_num()]);
    return 0;
}
