/* Each cell is summed over the ranks by a call of its own. -DFIXED sums them all in one. */
#include <mpi.h>
#include <stdio.h>

#include "orbit.h"

#define CELLS 600000

static double cells[CELLS];

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < CELLS; i++)
        cells[i] = orbit(i + rank, 220);

#ifndef FIXED
    for (int i = 0; i < CELLS; i++)
        MPI_Allreduce(MPI_IN_PLACE, &cells[i], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#else
    MPI_Allreduce(MPI_IN_PLACE, cells, CELLS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif

    if (rank == 0)
        printf("%.3f\n", cells[CELLS - 1]);
    return MPI_Finalize();
}
