/* A parallel loop with no fault of its own, for findings about how a program is built or run.
 * Usage: balanced [ITEMS] */
#include <stdio.h>
#include <stdlib.h>

#include "orbit.h"

int main(int count, char **words)
{
    long items = count > 1 ? strtol(words[1], NULL, 10) : 1500;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
    for (long i = 0; i < items; i++)
        sum += orbit(i, 100000);

    printf("%.3f\n", sum);
    return 0;
}
