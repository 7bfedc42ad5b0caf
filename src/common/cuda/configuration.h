/* What a chip's counters must be set to for some metrics. Only CUPTI is needed, and no GPU. Not
 * thread-safe. */
#pragma once

#include "cuda/cupti.h"

struct cuda_configuration {
    void *host, *image;
    size_t bytes, passes;
};

/* Returns 0, or CUPTI's error. Free it either way. */
int cuda_configure(struct cuda_configuration *configuration, const char *chip,
                   const char *const *metrics, size_t count);
void cuda_configuration_free(struct cuda_configuration *configuration);

/* As "GH100", once the driver is initialised. Returns 0, or CUPTI's error. */
int cuda_chip_of(uint32_t device, const char **chip);
