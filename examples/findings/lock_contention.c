/* Each value is computed inside a critical section. -DFIXED computes it before. */
#include <stdio.h>

#include "orbit.h"

#define ITEMS 2000
#define BINS 10

static int histogram[BINS];

int main(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < ITEMS; i++) {
#ifndef FIXED
#pragma omp critical(bins)
        histogram[(int)(BINS * orbit(i, 100000))]++;
#else
        int bin = (int)(BINS * orbit(i, 100000));
#pragma omp critical(bins)
        histogram[bin]++;
#endif
    }
    printf("%d\n", histogram[BINS - 1]);
    return 0;
}
