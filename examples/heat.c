/* Heat flow in a plate, with MPI between strips and OpenMP within them. It has two faults for a
 * profiler to find: later ranks get taller strips, and the residual is summed by one thread. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define COLUMNS 1000
#define STEPS 500

typedef double row[COLUMNS];

static void exchange_edges(row *plate, int rows, int rank, int ranks)
{
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(plate[1], COLUMNS, MPI_DOUBLE, above, 0, plate[rows + 1], COLUMNS, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate[rows], COLUMNS, MPI_DOUBLE, below, 1, plate[0], COLUMNS, MPI_DOUBLE, above,
                 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void diffuse(row *from, row *to, int rows)
{
#pragma omp parallel for
    for (int i = 1; i <= rows; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            double around = from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1];
            double conductivity = 0.2 / sqrt(1 + from[i][j]);
            to[i][j] = from[i][j] + conductivity * (around - 4 * from[i][j]);
        }
    }
}

static double residual(row *before, row *after, int rows)
{
    double sum = 0;
    for (int i = 1; i <= rows; i++)
        for (int j = 0; j < COLUMNS; j++)
            sum += fabs(after[i][j] - before[i][j]);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int count, char **words)
{
    int provided, rank, ranks;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int rows = 200 + 800 * rank;
    row *plates = calloc(2 * ((size_t)rows + 2), sizeof(row));
    if (!plates)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < 2 * (rows + 2); i++)
        plates[i][0] = 1; /* the hot edge */

    double change = 0;
    for (int step = 0; step < STEPS; step++) {
        row *from = step % 2 ? plates + rows + 2 : plates,
            *to = step % 2 ? plates : plates + rows + 2;
        exchange_edges(from, rows, rank, ranks);
        diffuse(from, to, rows);
        change = residual(from, to, rows);
    }
    if (rank == 0)
        printf("After %d steps the plate changes by %.4f a step.\n", STEPS, change);
    free(plates);
    return MPI_Finalize();
}
