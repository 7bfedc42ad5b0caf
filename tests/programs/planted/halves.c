/* thread_imbalance refine: one thread's half has all the hard cells. */
#include "planted.h"

static bool is_fixed;

static NAMED void advance(void)
{
    BURN(0.01);
}

static NAMED void refine(void)
{
    BURN(0.04);
}

static void *work(void *number)
{
    for (int cell = 0; cell < 20; cell++) {
        if ((is_fixed ? cell % 2 : cell / 10) != *(int *)number)
            continue;
        advance();
        if (cell < 10)
            refine();
    }
    return number;
}

int main(int count, char **words)
{
    (void)words;
    is_fixed = count > 1;
    run_two_threads(work);
    return 0;
}
