/* The program's MPI, without mpi.h: Open MPI, or one with MPICH's handles. Collective calls, for
 * the thread that may call MPI. Without a running MPI, the process is the only rank. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An MPI_Comm, which is a pointer or an int. */
typedef uintptr_t communicator;

communicator ranks_from_fortran(int handle);
int ranks_own(communicator ranks);
bool ranks_meet(communicator ranks);

struct parcel {
    void *bytes; /* from malloc; its holder frees them */
    size_t size;
};

/* Leaves in rank 0's parcel what `join` made of all of them. False if MPI is unknown or fails. */
bool ranks_reduce(communicator ranks, struct parcel *own,
                  void (*join)(struct parcel *own, const struct parcel *other));
