/* Later items cost more, and each rank takes one block of them. -DFIXED deals them out in turn. */
#include <mpi.h>
#include <stdio.h>

#include "orbit.h"

#define ITEMS 600

int main(void)
{
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    double sum = 0;
#ifndef FIXED
    for (long i = ITEMS * rank / ranks; i < ITEMS * (rank + 1) / ranks; i++)
        sum += orbit(i, 2 * i * i);
#else
    for (long i = rank; i < ITEMS; i += ranks)
        sum += orbit(i, 2 * i * i);
#endif
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    if (rank == 0)
        printf("%.3f\n", sum);
    return MPI_Finalize();
}
