/* rank_imbalance chemistry: the last rank always has more. */
#include "waiting.h"

static NAMED void chemistry(void)
{
    WORK(rank == ranks - 1 ? 4 : 1);
}

static NAMED void transport(void)
{
    WORK(1.01);
}

int main(int count, char **words)
{
    begin(count, words);
    for (int step = 0; step < steps; step++) {
        transport();
        chemistry();
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
