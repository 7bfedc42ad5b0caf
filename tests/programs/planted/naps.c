/* off_cpu throttle: a sleep after each step. */
#include "planted.h"

static NAMED void throttle(void)
{
    usleep(10000);
}

static NAMED void step(void)
{
    BURN(0.015);
}

int main(int count, char **words)
{
    (void)words;
    for (int i = 0; i < 20; i++) {
        step();
        if (count == 1)
            throttle();
    }
    return 0;
}
