/* What NVIDIA's libraries can do on this node. They are asked in a child, so that this process
 * loads and holds nothing of theirs. For `eaves`, while it has one thread. */
#pragma once

#include <stdbool.h>

#include "metrics/gpus.h"

/* Such as GH100. It stands for the GPU where there is none, as on a login node. */
#define CHIP_VARIABLE "EAVES_GPU_CHIP"

struct cuda_probe {
    int devices;
    const char *obstacle; /* to reading counters, with its remedy; or NULL */
    bool can_trace;
    char chip[32];
    /* For each metric, which of the sets of one pass it belongs to, from 0; or one of these. */
    int sets[MOST_GPU_METRICS];
};
enum { METRIC_UNKNOWN = -1, METRIC_NEEDS_PASSES = -2 };

/* The sets are for that device's chip, and hold only without an obstacle. */
struct cuda_probe cuda_probe(uint32_t device, const char *const *metrics, size_t count);
