/* Each step allocates a large array, and frees it. -DFIXED keeps one. */
#include <stdio.h>
#include <stdlib.h>

#include "orbit.h"

#define STEPS 80
#define CELLS 4500000

static double advance(double *flux, int step)
{
    for (int i = 0; i < CELLS; i++)
        flux[i] = i + step;
    return orbit((long)flux[step], 12000000);
}

int main(void)
{
    double sum = 0, *flux = NULL;
    for (int step = 0; step < STEPS; step++) {
#ifndef FIXED
        free(flux);
        flux = NULL;
#endif
        flux = flux ? flux : malloc(CELLS * sizeof *flux);
        sum += advance(flux, step);
    }
    free(flux);
    printf("%.3f\n", sum);
    return 0;
}
