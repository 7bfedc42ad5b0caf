/* serialised_ranks sweep: each rank needs its neighbour's result first. */
#include "waiting.h"

static NAMED void sweep(void)
{
    WORK(3);
}

static NAMED void source(void)
{
    WORK(1);
}

int main(int count, char **words)
{
    begin(count, words);
    double edge = 0;
    for (int step = 0; step < steps; step++) {
        source();
        if (rank > 0)
            MPI_Recv(&edge, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sweep();
        if (rank < ranks - 1)
            MPI_Send(&edge, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
        meet(step, MPI_COMM_WORLD);
    }
    return finish(everyone);
}
