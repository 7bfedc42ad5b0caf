/* With 3 GB of static data behind its code, no copy of the code can be near its small variables. */
#include <stdio.h>

char huge[3UL << 30];
static volatile double sum, step = 0.5;

static __attribute__((noinline)) void add(void)
{
    sum += step;
}

static void (*volatile through_memory)(void) = add;

int main(void)
{
    for (int i = 0; i < 1000; i++)
        through_memory();
    huge[(long)sum] = 1;
    return printf("%g\n", sum) < 0;
}
