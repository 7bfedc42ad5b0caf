/* Finds the segment's records of devices by their keys, and adds them on first use. Their number is
 * bounded. Hold the lock of sources/gpu/probe/core.h. */
#pragma once

#include "runtime/process.h"
#include "sources/gpu/records.h"

bool gpu_records_start(void);

/* These give NULL, with a counted loss, if there is no room. An operation first loses its name and
 * its call. */
struct segment_gpu_time *gpu_time_record(const struct segment_gpu *gpu, uint32_t set);
struct segment_gpu_operation *gpu_operation_record(const struct segment_gpu *gpu,
                                                   enum operation_kind kind, uint32_t name,
                                                   uint32_t call);
/* By all that comes before `calls` in the key. */
struct segment_gpu_count *gpu_count_record(struct segment_gpu_count key);

/* As gpu_name. */
uint32_t gpu_name_record(const char *text);

/* As gpu_read_uses. */
struct gpu_use gpu_use_in(const struct segment_gpu *gpu, uint32_t region);
