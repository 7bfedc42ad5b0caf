/* Of two loops, only the first is parallel. -DFIXED makes the second so too. */
#include <stdio.h>

#include "orbit.h"

#define ITEMS 200
#define TERMS 250000000

static double series(void)
{
    double sum = 0;
#ifdef FIXED
#pragma omp parallel for reduction(+ : sum)
#endif
    for (int i = 1; i <= TERMS; i++)
        sum += 1.0 / i;
    return sum;
}

int main(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < ITEMS; i++)
        sum += orbit(i, 200000);

    printf("%.3f\n", sum + series());
    return 0;
}
