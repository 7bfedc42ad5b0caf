/* OpenMP offload, through OMPT's target callbacks. */
#pragma once

/* The probe's use_ompt. At the tool's end it counts a loss if the program can offload, and its
 * runtime never told of a device. */
void omp_target_use_ompt(void *set_callback);
