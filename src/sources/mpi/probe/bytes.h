/* The size of the data in an MPI call, as docs/metrics.md defines it. */
#pragma once

#include "sources/mpi/probe/calls.h"

/* A thread's memory of predefined types, by handle as the caller spelt it. Asking MPI costs more
 * than the rest of a wrapper. A derived type's handle can be reused, so its size is not kept. */
struct type_sizes {
    struct type_size {
        word handle;
        int64_t size; /* 0: ask each time */
    } known[16];
};

/* Call only after the call returned, and only if the library's ABI is known: asking about the
 * arguments of a call that failed could abort the program. 0 for a failed call. */
uint64_t mpi_bytes(struct type_sizes *sizes, const struct mpi_call *call,
                   const struct mpi_entry *entry, const struct saved_call *frame, word result);
