/* Each column runs through all ranks, and each rank needs its value from the one before. -DFIXED
 * passes the columns on in blocks, so that the ranks work at once. */
#include <mpi.h>
#include <stdio.h>

#include "orbit.h"

#define COLUMNS 1000

#ifndef FIXED
#define BLOCK COLUMNS
#else
#define BLOCK 20
#endif

static double edge[COLUMNS];

int main(void)
{
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int before = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int after = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

    for (int first = 0; first < COLUMNS; first += BLOCK) {
        MPI_Recv(edge + first, BLOCK, MPI_DOUBLE, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = first; i < first + BLOCK; i++)
            edge[i] = orbit(i + (long)(100 * edge[i]), 120000);
        MPI_Send(edge + first, BLOCK, MPI_DOUBLE, after, 0, MPI_COMM_WORLD);
    }

    if (rank == ranks - 1)
        printf("%.3f\n", edge[COLUMNS - 1]);
    return MPI_Finalize();
}
