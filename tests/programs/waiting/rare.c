/* rank_imbalance remesh: three times in the run, one rank stalls for long. */
#include "waiting.h"

static NAMED void remesh(void)
{
    WORK(steps / 3.0);
}

static NAMED void advance(void)
{
    WORK(1);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        advance();
        if (step % (steps / 3) == steps / 6 && step / (steps / 3) % ranks == rank)
            remesh();
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
