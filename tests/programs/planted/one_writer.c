/* io write_all: rank 0 writes text while the other rank waits. */
#include <mpi.h>

#include "planted.h"

#define VALUES 200000
static double values[VALUES];

static NAMED void write_all(bool is_fixed)
{
    FILE *file = fopen("all.out", "w");
    if (is_fixed)
        fwrite(values, sizeof *values, VALUES, file);
    for (int i = 0; i < VALUES && !is_fixed; i++)
        fprintf(file, "%.17g\n", values[i]);
    fclose(file);
    unlink("all.out");
}

int main(int count, char **words)
{
    int rank;
    for (int i = 0; i < VALUES; i++)
        values[i] = 1.0 / (i + 3);
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 4; step++) {
        BURN(0.1);
        if (rank == 0)
            write_all(count > 1);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
