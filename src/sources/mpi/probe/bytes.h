/* The size of the data in an MPI call, as docs/metrics.md defines it. */
#pragma once

#include "sources/mpi/probe/arguments.h"

/* A thread's memory of predefined types, by handle as the caller spelt it. Asking MPI costs more
 * than the rest of a wrapper. A derived type's handle can be reused, so its size is not kept. */
struct type_sizes {
    struct type_size {
        word handle;
        int64_t size; /* 0: ask each time */
    } known[16];
};

static inline bool call_has_data(const struct mpi_call *call)
{
    return call->type || call->types;
}

/* Call only after a call that has data succeeded, and only if the library's ABI is known: asking
 * about the arguments of a call that failed could abort the program. */
uint64_t mpi_bytes(struct type_sizes *sizes, const struct mpi_call *call,
                   struct arguments arguments);
