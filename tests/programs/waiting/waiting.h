/* Each program here makes ranks wait in one way. Its first line says "KIND FUNCTION:", as the first
 * finding should. Its arguments are the number of steps, the length of one unit of work in seconds,
 * and "sleep" if work is to need no core.
 *
 * Ranks note when they come to the call that waits. At the end, rank 0 prints how long all have
 * waited by those notes, which one node's clock makes comparable. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../clocks.h"

#define NAMED __attribute__((noinline, noclone))

static int rank, ranks, steps;
static double unit, *arrivals;
static bool sleeps;

#define WORK(units)                                                                               \
    do {                                                                                          \
        double length_ = (units)*unit;                                                            \
        if (sleeps)                                                                               \
            nanosleep(&(struct timespec){(long)length_, (long)(1e9 * (length_ - (long)length_))}, \
                      NULL);                                                                      \
        for (double end_ = now() + length_; !sleeps && now() < end_;)                             \
            for (volatile int i_ = 0; i_ < 1000; i_++)                                            \
                continue;                                                                         \
    } while (0)

static inline void begin(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    steps = count > 1 ? (int)strtol(words[1], NULL, 10) : 40;
    unit = count > 2 ? strtod(words[2], NULL) : 0.0047; /* no multiple of the kernel's tick */
    sleeps = count > 3;
    arrivals = calloc((size_t)steps * (size_t)ranks, sizeof *arrivals);
    MPI_Barrier(MPI_COMM_WORLD);
}

static inline void arrive(int step)
{
    arrivals[rank * steps + step] = now();
}

static inline void meet(int step, MPI_Comm comm)
{
    double sum = 1;
    arrive(step);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
}

/* `waits_for` says whether the first rank cannot go on before the second has come. */
static inline int finish(bool (*waits_for)(int, int))
{
    double waited = 0;
    MPI_Gather(rank ? arrivals + (size_t)rank * steps : MPI_IN_PLACE, steps, MPI_DOUBLE, arrivals,
               steps, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int at = 0; !rank && at < ranks * steps; at++) {
        double last = arrivals[at];
        for (int other = 0; other < ranks; other++)
            if (waits_for(at / steps, other) && arrivals[other * steps + at % steps] > last)
                last = arrivals[other * steps + at % steps];
        waited += last - arrivals[at];
    }
    if (!rank)
        printf("%.6f\n", waited);
    return MPI_Finalize();
}

static inline bool everyone(int waiter, int other)
{
    return waiter != other;
}
