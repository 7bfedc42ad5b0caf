/* The size of the data in an MPI call, as docs/metrics.md defines it. */
#pragma once

#include "runtime/mpi/calls.h"

/* Call only after the call returned, and only if the library's ABI is known: asking about the
 * arguments of a call that failed could abort the program. 0 for a failed call. */
uint64_t mpi_bytes(const struct mpi_call *call, const struct mpi_entry *entry,
                   const struct mpi_frame *frame, word result);
