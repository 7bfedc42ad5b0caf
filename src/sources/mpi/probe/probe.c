/* The runtime that has no MPI wrappers has this file all the same. */
#include "runtime/probe.h"

#include "sources/mpi/probe/bytes.h"

const struct probe mpi_probe = {.thread_size = sizeof(struct type_sizes)};
