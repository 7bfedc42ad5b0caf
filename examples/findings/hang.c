/* Both ranks receive before they send, so neither gets to send. -DFIXED does both in one call. */
#include <mpi.h>
#include <stdio.h>

#include "orbit.h"

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double value = orbit(rank, 100000000), theirs;
    int other = rank ^ 1;

#ifndef FIXED
    MPI_Recv(&theirs, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(&value, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
#else
    MPI_Sendrecv(&value, 1, MPI_DOUBLE, other, 0, &theirs, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
#endif

    if (rank == 0)
        printf("%.3f\n", value + theirs);
    return MPI_Finalize();
}
