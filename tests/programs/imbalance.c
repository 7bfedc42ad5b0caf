/* imbalance SERIAL WORK RANK_STEP THREAD_STEP: in each of 5 steps a rank computes alone for SERIAL
 * seconds, then thread t of rank r for WORK * (1 + r * RANK_STEP) * (1 + t * THREAD_STEP). Prints
 * the times that its own clocks saw. */
#include <stdio.h>
#include <stdlib.h>

#include "clocks.h"

#ifdef WITH_MPI
#include <mpi.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

#define STEPS 5
#define MOST_THREADS 4096

static double solving_cpu, useful, mpi, imbalance, scheduling;
static int threads = 1;

static __attribute__((noinline)) void prepare(double seconds)
{
    double began = now();
    BURN(seconds);
    useful += now() - began;
}

static __attribute__((noinline)) void solve(double seconds, double thread_step)
{
    static double starts[MOST_THREADS], ends[MOST_THREADS], burnt[MOST_THREADS];
    double began = now();
#pragma omp parallel /* SOLVE */
    {
        int thread = 0;
#ifdef _OPENMP
        thread = omp_get_thread_num();
        if (!thread)
            threads = omp_get_num_threads();
#endif
        starts[thread] = now();
        double before = cpu_now();
        BURN(seconds * (1 + thread * thread_step));
        burnt[thread] = cpu_now() - before;
        ends[thread] = now();
    }
    double ended = now(), last = began;
    for (int thread = 0; thread < threads; thread++)
        last = ends[thread] > last ? ends[thread] : last;
    for (int thread = 0; thread < threads; thread++) {
        useful += ends[thread] - starts[thread];
        imbalance += last - ends[thread];
        solving_cpu += burnt[thread];
    }
    scheduling += starts[0] - began + threads * (ended - last);
}

int main(int count, char **words)
{
    int rank = 0;
    if (count != 5)
        return 2;
#ifdef WITH_MPI
    int provided;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    double began = now();
    for (int step = 0; step < STEPS; step++) {
        prepare(strtod(words[1], NULL));
        solve(strtod(words[2], NULL) * (1 + rank * strtod(words[3], NULL)), strtod(words[4], NULL));
#ifdef WITH_MPI
        double entered = now();
        MPI_Barrier(MPI_COMM_WORLD); /* BARRIER */
        mpi += now() - entered;
#endif
    }
    double elapsed = now() - began;
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    printf("{\"rank\": %d, \"threads\": %d, \"began\": %.6f, \"elapsed\": %.6f, \"useful\": %.6f, "
           "\"mpi\": %.6f, \"imbalance\": %.6f, \"scheduling\": %.6f, \"solving_cpu\": %.6f}\n",
           rank, threads, began, elapsed, useful, mpi, imbalance, scheduling, solving_cpu);
    return 0;
}
