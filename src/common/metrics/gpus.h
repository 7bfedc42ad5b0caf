/* Terms that the measuring of GPUs shares with results. These values are stored. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_GPUS 16 /* of one process */
#define MOST_GPU_METRICS 16

enum gpu_interface { GPU_CUDA, GPU_HIP, GPU_OPENCL, GPU_OPENMP, GPU_INTERFACE_COUNT };

enum operation_kind {
    OPERATION_KERNEL,
    OPERATION_TO_DEVICE,
    OPERATION_TO_HOST,
    OPERATION_ON_DEVICE, /* also between devices */
    OPERATION_FILL,
    OPERATION_COPY,       /* whose direction is not known */
    OPERATION_COLLECTIVE, /* a kernel of NCCL or RCCL, which spins while it waits for its peers */
    OPERATION_KIND_COUNT
};

static inline bool operation_has_name(int64_t kind)
{
    return kind == OPERATION_KERNEL || kind == OPERATION_COLLECTIVE;
}

/* Each includes the one before: a device runs a kernel; that or a copy; those or a collective. */
enum device_state { DEVICE_COMPUTING, DEVICE_WORKING, DEVICE_ACTIVE, DEVICE_STATE_COUNT };

/* One process's use of a device in one region. */
struct gpu_use {
    uint64_t identity; /* the same for all processes that use it */
    int64_t own[DEVICE_STATE_COUNT];
    int64_t first[DEVICE_STATE_COUNT]; /* without what other ranks reported before */
};

struct gpu_uses {
    uint32_t count, interfaces; /* the latter has a bit for each */
    struct gpu_use of[MOST_GPUS];
};

/* Leaves one use for each device, whose `own` is that of all its processes together, and returns
 * how many. That is exact where all of a device's ranks are given, or one; else it may be too low.
 */
size_t gpu_uses_unite(struct gpu_use *uses, size_t count);
