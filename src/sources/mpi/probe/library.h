/* The MPI library that the program loaded, for local queries. No call here communicates.
 * `mpi_library` is filled once, by the first wrapper to run, and then only read. */
#pragma once

#include <stdbool.h>

#include "runtime/guest.h"

struct mpi_library {
    bool is_real;  /* it has a profiling interface; serial stand-ins for MPI do not */
    bool is_known; /* its ABI was positively identified; only then is the rest set */
    bool handles_are_pointers;
    int proc_null, cartesian, graph;
    word world;
    word (*type_from_fortran)(int), (*comm_from_fortran)(int); /* NULL if handles are integers */
    int (*type_size)(word type, long long *size);
    int (*rank)(word comm, int *rank);
    int (*size)(word comm, int *size);
    int (*remote_size)(word comm, int *size);
    int (*is_inter)(word comm, int *answer);
    int (*is_initialized)(int *answer);
    int (*topology)(word comm, int *kind);
    int (*dimensions)(word comm, int *count);
    int (*shift)(word comm, int dimension, int distance, int *before, int *after);
    int (*graph_degree)(word comm, int rank, int *degree);
    int (*distributed_degree)(word comm, int *in, int *out, int *weighted);
};

extern struct mpi_library mpi_library __attribute__((visibility("hidden")));

/* Takes the loader's lock. */
void mpi_library_identify(void);

/* The rank and the size of the world, from MPI if it can say, else from the launcher. False if
 * MPI is known not to have started. */
bool mpi_library_place(bool has_world, int *rank, int *size);
