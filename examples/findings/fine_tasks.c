/* A range is halved into tasks, down to single items. -DFIXED stops at 1,000 items. */
#include <stdio.h>

#include "orbit.h"

#define ITEMS 600000

#ifndef FIXED
#define CUT_OFF 1
#else
#define CUT_OFF 1000
#endif

static double sum_of(long from, long to)
{
    double left = 0, right = 0;
    if (to - from <= CUT_OFF) {
        for (long i = from; i < to; i++)
            left += orbit(i, 220);
        return left;
    }
#pragma omp task shared(left)
    left = sum_of(from, (from + to) / 2);
#pragma omp task shared(right)
    right = sum_of((from + to) / 2, to);
#pragma omp taskwait
    return left + right;
}

int main(void)
{
#pragma omp parallel
#pragma omp single
    printf("%.3f\n", sum_of(0, ITEMS));
    return 0;
}
