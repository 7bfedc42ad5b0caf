/* constructs CASE: nanoseconds for one OpenMP operation, as the median of many batches. For OMPT,
 * whose callbacks cannot be bypassed within a process. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clocks.h"

#define BATCHES 51
#define BATCH 2000

static void regions(void)
{
    for (int i = 0; i < BATCH; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
}

static void barriers(void)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < BATCH; i++) {
#pragma omp barrier
    }
}

static void tasks(void)
{
#pragma omp parallel num_threads(1)
    for (int i = 0; i < BATCH; i++) {
#pragma omp task
        __asm__ volatile("");
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    void (*batch)(void) = !strcmp(words[1], "region")    ? regions
                          : !strcmp(words[1], "barrier") ? barriers
                                                         : tasks;
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        double began = now();
        batch();
        times[i] = (now() - began) / BATCH * 1e9;
    }
    qsort(times, BATCHES, sizeof *times, compare);
    printf("%.2f\n", times[BATCHES / 2]);
    return 0;
}
