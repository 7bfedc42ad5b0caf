/* rank_imbalance chemistry: a different rank has more in each step. */
#include "waiting.h"

static NAMED void chemistry(int step)
{
    WORK(step % ranks == rank ? 4 : 1);
}

static NAMED void transport(void)
{
    WORK(1);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        transport();
        chemistry(step);
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
