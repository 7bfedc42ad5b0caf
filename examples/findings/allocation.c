/* Each cell gets a list of its neighbours from malloc. -DFIXED has it on the stack. */
#include <stdio.h>
#include <stdlib.h>

#include "orbit.h"

#define CELLS 33000000
#define MOST_NEIGHBOURS 200

/* Not static, so that the compiler cannot drop the list. */
double interact(double *neighbours, int cell);
__attribute__((noinline)) double interact(double *neighbours, int cell)
{
    return neighbours[cell % MOST_NEIGHBOURS] = orbit(cell, 12);
}

int main(void)
{
    double sum = 0;
    for (int cell = 0; cell < CELLS; cell++) {
#ifndef FIXED
        double *neighbours = malloc(MOST_NEIGHBOURS * sizeof *neighbours);
        sum += interact(neighbours, cell);
        free(neighbours);
#else
        double neighbours[MOST_NEIGHBOURS];
        sum += interact(neighbours, cell);
#endif
    }
    printf("%.0f\n", sum);
    return 0;
}
