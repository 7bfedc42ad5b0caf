/* Each step's state is kept, though only the last is needed. -DFIXED frees the one before. */
#include <stdio.h>
#include <stdlib.h>

#include "orbit.h"

#define STEPS 300
#define CELLS 100000

static double *states[STEPS];

static double *next_state(int step)
{
    double *state = malloc(CELLS * sizeof *state), value = orbit(step, 600000);
    for (int i = 0; i < CELLS; i++)
        state[i] = value + i;
    return state;
}

int main(void)
{
    for (int step = 0; step < STEPS; step++) {
        states[step] = next_state(step);
#ifdef FIXED
        if (step > 0)
            free(states[step - 1]);
#endif
    }
    printf("%.3f\n", states[STEPS - 1][0]);
    return 0;
}
