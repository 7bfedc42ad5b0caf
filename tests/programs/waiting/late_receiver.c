/* rank_imbalance digest: large sends wait for receivers that are still busy. */
#include "waiting.h"

static NAMED void digest(void)
{
    WORK(4);
}

static NAMED void produce(void)
{
    WORK(1);
}

static bool partner(int waiter, int other)
{
    return other == (waiter ^ 1);
}

int main(int count, char **words)
{
    begin(count, words);
    static char block[1 << 18];
    for (int step = 0; step < steps; step++) {
        rank % 2 ? digest() : produce();
        arrive(step);
        if (rank % 2)
            MPI_Recv(block, sizeof block, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        else
            MPI_Send(block, sizeof block, MPI_CHAR, rank + 1, step, MPI_COMM_WORLD);
    }
    return finish(partner);
}
