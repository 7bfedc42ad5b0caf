/* A hybrid Jacobi solver with TAU's timers. Rank r has ROWS * (r + 1) rows, of which the first of
 * two threads takes a quarter. A point costs 4 operations. */
#include <TAU.h>
#include <mpi.h>
#include <omp.h>

#define ROWS 16
#define COLUMNS 50
#define STEPS 5
#define MOST_RANKS 2

static double grids[2][ROWS * MOST_RANKS + 2][COLUMNS + 2];

static __attribute__((noinline)) void sweep(double (*from)[COLUMNS + 2], double (*to)[COLUMNS + 2],
                                            int first, int end)
{
    TAU_PROFILE_TIMER(timer, "sweep", "", TAU_USER)
    TAU_PROFILE_START(timer)
    for (int i = first; i < end; i++)
        for (int j = 1; j <= COLUMNS; j++)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
    TAU_PROFILE_STOP(timer)
}

int main(int count, char **words)
{
    int rank = 0, provided = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int rows = ROWS * (rank + 1), bounds[] = {1, 1 + rows / 4, 1 + rows};
    for (int step = 0; step < STEPS; step++) {
        double(*from)[COLUMNS + 2] = grids[step % 2];
        TAU_START("step");
        MPI_Sendrecv(from[rank ? 1 : rows], COLUMNS + 2, MPI_DOUBLE, 1 - rank, 0,
                     from[rank ? 0 : rows + 1], COLUMNS + 2, MPI_DOUBLE, 1 - rank, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp parallel num_threads(2)
        sweep(from, grids[1 - step % 2], bounds[omp_get_thread_num()],
              bounds[omp_get_thread_num() + 1]);
        MPI_Barrier(MPI_COMM_WORLD);
        TAU_STOP("step");
    }
    MPI_Finalize();
    return 0;
}
