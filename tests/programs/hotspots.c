/* A call tree with known times, each printed as the program measured it. */
#include <stdio.h>

#include "clocks.h"

static double in_heavy, in_light, in_inlined, in_clock;

static __attribute__((noinline)) void shared_leaf(double seconds)
{
    BURN(seconds); /* LEAF */
}

static __attribute__((noinline)) void heavy(void)
{
    double began = cpu_now();
    shared_leaf(0.6);
    in_heavy = cpu_now() - began;
}

static __attribute__((noinline)) void light(void)
{
    double began = cpu_now();
    shared_leaf(0.2);
    in_light = cpu_now() - began;
}

static inline __attribute__((always_inline)) void inlined(void)
{
    BURN(0.3);
}

static __attribute__((noinline)) void host(void)
{
    double began = cpu_now();
    inlined(); /* INLINED HERE */
    in_inlined = cpu_now() - began;
}

static __attribute__((noinline)) void watch_clock(void)
{
    double began = cpu_now();
    while (cpu_now() < began + 0.2)
        for (int i = 0; i < 10000; i++)
            now();
    in_clock = cpu_now() - began;
}

static __attribute__((noinline)) int descend(int depth)
{
    volatile int kept = depth;
    if (depth)
        descend(depth - 1);
    else
        BURN(0.1);
    return kept;
}

int main(void)
{
    heavy();
    light();
    host();
    watch_clock();
    descend(500);
    printf("{\"heavy\": %f, \"light\": %f, \"inlined\": %f, \"watch_clock\": %f, \"cpu\": %f}\n",
           in_heavy, in_light, in_inlined, in_clock, read_clock(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}
