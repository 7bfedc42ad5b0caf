/* The "app" of the manual's examples. Each page's flags choose its annotations. */
#include <stdio.h>
#include <stdlib.h>

#ifdef LIKWID_PERFMON
#include <likwid-marker.h>
#endif
#ifdef PROFILING_ON
#include <TAU.h>
#endif
#if __has_include(<mpi.h>)
#include <mpi.h>
#endif

#define SIZE 1000

static double cells[SIZE];

static __attribute__((noinline)) void sweep(void)
{
    /* The usual run is short enough to trace, and may get no sample here. */
    int steps = getenv("LONG_RUN") ? 500000 : 20000;
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < SIZE; i++)
            cells[i] = 0.5 * cells[i] + 1;
}

int main(void)
{
#ifdef MPI_VERSION
    MPI_Init(NULL, NULL);
#endif
#if defined PROFILING_ON
    TAU_START("solve");
    sweep();
    TAU_STOP("solve");
#elif defined LIKWID_PERFMON
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_START("solve");
    sweep();
    LIKWID_MARKER_STOP("solve");
    LIKWID_MARKER_CLOSE;
#else
    sweep();
#endif
#ifdef MPI_VERSION
    MPI_Finalize();
#endif
    printf("%g\n", cells[0]);
    return 0;
}
