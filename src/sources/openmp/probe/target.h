/* OpenMP offload, through OMPT's target callbacks. For the tool's start and end in ompt.c. */
#pragma once

#include <omp-tools.h>

void target_register(ompt_set_callback_t set);

/* Counts a loss if the program can offload, and its runtime never told of a device. */
void target_finish(void);
