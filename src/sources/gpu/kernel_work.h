/* What NVIDIA's counters say of each kernel's work. */
#pragma once

#include "sources/gpu/devices.h"
#include "sources/gpu/operation_row.h"

/* Fills in the work of a list of kernels. */
void add_kernel_work(const struct analysis *analysis, operation_list *kernels);
