/* The least that passes for NVIDIA's driver and CUPTI, so that a program can hand eaves any records
 * it likes. Build feeder.c as libcuda.so.1, and name that in EAVES_CUPTI. For one thread. */
#pragma once

#include <stdint.h>

void feeder_start(void);

/* Tells of a call of the runtime, and of the driver's inside it. Returns the call's number. */
uint32_t feeder_call(void);

/* A kernel's record, or with no name a copy's. It goes out when its buffer is full, or at a flush.
 */
void feeder_add(uint32_t device, const char *name, int64_t start, int64_t end, uint32_t call);
void feeder_flush(void);
