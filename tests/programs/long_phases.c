/* Two phases, of which the first outlasts the full rate of sampling. Prints their CPU times. */
#include <stdio.h>

#include "clocks.h"

static __attribute__((noinline)) void early(void)
{
    BURN(4.5);
}

static __attribute__((noinline)) void late(void)
{
    BURN(1);
}

int main(void)
{
    double began = cpu_now();
    early();
    double between = cpu_now();
    late();
    printf("{\"early\": %f, \"late\": %f}\n", between - began, cpu_now() - between);
    return 0;
}
