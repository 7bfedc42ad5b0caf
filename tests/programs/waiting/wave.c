/* rank_imbalance refine: one rank delays its neighbours, and they theirs. */
#include "waiting.h"

static NAMED void refine(void)
{
    WORK(rank == ranks / 2 ? 4 : 1);
}

static NAMED void relax(void)
{
    WORK(1);
}

static bool neighbour(int waiter, int other)
{
    return abs(waiter - other) == 1;
}

int main(int count, char **words)
{
    begin(count, words);
    double edges[4] = {0};
    int sides[] = {rank > 0 ? rank - 1 : MPI_PROC_NULL,
                   rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    for (int step = 0; step < steps; step++) {
        MPI_Request requests[4];
        refine();
        relax();
        arrive(step);
        for (int i = 0; i < 2; i++) {
            MPI_Irecv(&edges[i], 1, MPI_DOUBLE, sides[i], 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(&edges[2 + i], 1, MPI_DOUBLE, sides[i], 0, MPI_COMM_WORLD, &requests[2 + i]);
        }
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    }
    return finish(neighbour);
}
