/* An MPI job for `eaves advise`. The first rank only does a little work of its own. */
#include <mpi.h>

#define KERNEL __attribute__((noinline)) static void

enum { ROWS = 64, CELLS = 1000, STEPS = 600 };

static double grid[ROWS][CELLS], next[ROWS][CELLS];
int cells = CELLS;

KERNEL solve_rows(void)
{
    for (int row = 0; row < ROWS; row++) /* own rows */
        for (int i = 1; i < CELLS; i++)
            grid[row][i] = 0.5 * grid[row][i - 1] + 1;
}

KERNEL exchange_rows(void)
{
    for (int row = 0; row < 8; row++) { /* exchanges */
        for (int i = 1; i < CELLS; i++)
            next[row][i] = 1 / (next[row][i - 1] + 2);
        MPI_Sendrecv(next[row], 8, MPI_DOUBLE, 0, 0, next[row + 8], 8, MPI_DOUBLE, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
}

KERNEL share_rows(void)
{
#pragma omp parallel for num_threads(1)
    for (int row = 0; row < ROWS / 2; row++)
        for (int i = 0; i < cells; i++) {
            double x = grid[row][i];
            next[row][i] = ((x * x + 1) * x + 2) * x / (x + 3);
        }
}

KERNEL lead(void)
{
    for (int i = 1; i < 20 * CELLS; i++) /* only the first */
        grid[0][0] = 0.5 * grid[0][0] + i;
}

int main(int count, char **words)
{
    int rank = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; rank && step < STEPS; step++) {
        solve_rows();
        exchange_rows();
        share_rows(); /* twice, so that a visit is too short to offload on a slow CPU too */
        share_rows();
    }
    /* If it had a core before the others, it would be the busiest so far, and so be traced. */
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; !rank && step < STEPS; step++)
        lead();
    MPI_Finalize();
    return grid[0][0] < 0;
}
