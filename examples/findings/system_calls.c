/* Each step asks the kernel whether its time is up. -DFIXED asks in every thousandth. */
#include <stdio.h>
#include <time.h>

#include "orbit.h"

#define STEPS 2200000
#define LIMIT (3600 * CLOCKS_PER_SEC)
#ifndef FIXED
#define STEPS_PER_CHECK 1
#else
#define STEPS_PER_CHECK 1000
#endif

int main(void)
{
    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        if (step % STEPS_PER_CHECK == 0 && clock() > LIMIT)
            break;
        sum += orbit(step, 100);
    }
    printf("%.0f\n", sum);
    return 0;
}
