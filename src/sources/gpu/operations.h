/* What ran on the devices, and the host's calls that asked for it. */
#pragma once

#include "sources/gpu/devices.h"
#include "sources/gpu/operation_row.h"

/* Each has the most time first. */
struct operations {
    operation_list kernels, copies; /* by device */
    operation_list kernel_totals;   /* over all devices */
    operation_list launches;        /* by call path */
    operation_list gpu_calls;
};
const struct operations *operations_of(const struct analysis *analysis);
