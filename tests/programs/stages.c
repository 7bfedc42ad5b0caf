/* A set-up, and then a solve with a parallel region and calls of libm. Both use `helper`. Prints
 * when the set-up ended and how much CPU time the helper had in the solve. */
#include <math.h>
#include <stdio.h>

#include "clocks.h"

static volatile double value = 1.5;

static __attribute__((noipa)) void helper(double seconds)
{
    BURN(seconds);
}

static __attribute__((noipa)) void set_up(void)
{
    helper(0.5);
    fclose(fopen("mesh", "w"));
}

static __attribute__((noipa)) void powers(void)
{
    for (struct burn burn = {cpu_now() + 0.4, 0}; burns_on(&burn);)
        for (int i = 0; i < 10000; i++)
            value = 1.5 + sin(pow(value, 1.7));
}

static __attribute__((noipa)) void relax(void)
{
    for (int i = 0; i < 150000000; i++) /* the loop */
        value = value * 0.5 + 1;
}

static __attribute__((noipa)) void solve(void)
{
    helper(0.2);
    powers();
    relax();
#pragma omp parallel num_threads(2) /* the construct */
    BURN(0.1);
    fclose(fopen("field", "w"));
}

int main(void)
{
    double began = now();
    set_up();
    printf("%f\n", now() - began);
    solve();
    return 0;
}
