/* rank_imbalance ocean: on communicators whose ranks are not those of the world. */
#include "waiting.h"

static NAMED void ocean(int step)
{
    WORK(step % ranks == rank ? 6 : 1);
}

static NAMED void atmosphere(void)
{
    WORK(1);
}

static bool same_half(int waiter, int other)
{
    return ranks == 2 || waiter % 2 == other % 2;
}

int main(int count, char **words)
{
    begin(count, words);
    MPI_Comm reversed, half;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_split(reversed, ranks > 2 && rank % 2, 0, &half);
    for (int step = 0; step < steps; step++) {
        atmosphere();
        ocean(step);
        meet(step, half);
    }
    return finish(same_half);
}
