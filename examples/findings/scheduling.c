/* Threads fetch tiny items one at a time. With -DFIXED they fetch 10,000 at once. */
#include <stdio.h>

#include "orbit.h"

#define ITEMS 4000000

int main(void)
{
    double sum = 0;
#ifndef FIXED
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
#else
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 10000)
#endif
    for (long i = 0; i < ITEMS; i++)
        sum += orbit(i, 50);

    printf("%.3f\n", sum);
    return 0;
}
