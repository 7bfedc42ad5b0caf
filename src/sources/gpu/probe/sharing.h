/* The union of all ranks' intervals on one device, in the node's folder. Whichever rank covers a
 * moment first gets it, so the ranks' parts add up to the union. From any thread. */
#pragma once

#include "metrics/coverage.h"

struct shared_device;

/* NULL if the job has only one task, or the file cannot be made. It is never closed. */
struct shared_device *sharing_open(uint64_t identity);

/* Returns one for each enum device_state. */
struct coverage *sharing_lock(struct shared_device *device);
void sharing_unlock(struct shared_device *device);
