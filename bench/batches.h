/* What the benchmarks that time batches in one process share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clocks.h"

#define MOST_BATCHES 1000

/* Not getrusage, whose peak includes that of the program which started this one. */
static inline double peak_megabytes(void)
{
    char line[256];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", strlen("VmHWM:")))
            kibibytes = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return kibibytes * 1024 / 1e6;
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
