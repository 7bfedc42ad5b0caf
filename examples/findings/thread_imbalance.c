/* Later items cost more, and each thread gets one block of them. With -DFIXED a thread takes the
 * next item when it is free. */
#include <stdio.h>

#include "orbit.h"

#define ITEMS 600

int main(void)
{
    double sum = 0;
#ifndef FIXED
#pragma omp parallel for reduction(+ : sum) schedule(static)
#else
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
#endif
    for (long i = 0; i < ITEMS; i++)
        sum += orbit(i, 2 * i * i);

    printf("%.3f\n", sum);
    return 0;
}
