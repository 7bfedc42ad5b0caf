/* The loops that reach the machine's limits. Safe from any thread. */
#pragma once

#include <stddef.h>

#include "result/result.h"

#define STREAM_KINDS 4
/* A stream's memory is aligned to a cache line, and its size is a multiple of this. */
#define STREAM_UNIT ((size_t)6 << 10)

/* Each returns the operations that it did, or the bytes that it loaded and stored. */
typedef double compute_kernel(long rounds);
typedef double stream_kernel(char *memory, size_t size, long rounds);

struct kernels {
    const char *instruction_set;
    compute_kernel *compute[ROOF_L1]; /* NULL where the CPU has no such instruction */
    stream_kernel *streams[STREAM_KINDS];
};

/* The widest that this CPU runs. */
const struct kernels *kernels_for_this_cpu(void);
