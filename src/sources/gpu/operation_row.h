/* The rows of the tables of what GPUs did. */
#pragma once

#include "analysis/figures.h"
#include "metrics/work.h"

/* Kernels or copies of one name, or calls of a GPU's runtime: in all, on one device, or by one
 * path. */
struct operation_row {
    const char *name, *call, *path;
    const char *remark; /* why a kernel has no FLOPs, or NULL */
    struct place place;
    int64_t kernel, context, kind, device, devices, calls, bytes;
    int64_t flops, precision_flops[PRECISION_COUNT], is_whole, uses_tensor_cores;
    double time_s, share, mean_s, most_s, bytes_per_s;
};

typedef LIST(struct operation_row) operation_list;
