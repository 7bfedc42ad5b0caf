/* What the benchmarks that time batches in one process share. */
#pragma once

#include <stdlib.h>
#include <sys/resource.h>

#include "clocks.h"

#define MOST_BATCHES 1000

static inline double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static inline int compare_figures(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median_of(double (*batch)(void), size_t count)
{
    double figures[MOST_BATCHES] = {0};
    count = count < MOST_BATCHES ? count : MOST_BATCHES;
    for (size_t i = 0; i < count; i++)
        figures[i] = batch();
    qsort(figures, count, sizeof *figures, compare_figures);
    return figures[count / 2];
}
