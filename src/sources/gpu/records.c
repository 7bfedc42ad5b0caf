#include "sources/gpu/records.h"

#include "segment/record_kind.h"

static bool check_gpu(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_gpu *gpu = record;
    gpu->name[sizeof gpu->name - 1] = '\0';
    for (size_t row = 0; row < TIME_BUCKETS; row++)
        if (!are_durations(gpu->rows[row], DEVICE_STATE_COUNT))
            return false;
    return gpu->interface < GPU_INTERFACE_COUNT && gpu->shift < 50 && gpu->identity <= INT64_MAX;
}

static bool check_gpu_call(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_gpu_call *call = record;
    call->name[sizeof call->name - 1] = '\0';
    return call->calls <= INT64_MAX;
}

static bool check_gpu_time(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_gpu_time *time = record;
    return are_durations(time->own, DEVICE_STATE_COUNT) &&
           are_durations(time->first, DEVICE_STATE_COUNT);
}

static bool check_gpu_operation(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_gpu_operation *operation = record;
    return operation->kind < OPERATION_KIND_COUNT && operation->count > 0 &&
           is_duration(operation->time);
}

static bool check_gpu_count(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_gpu_count *count = record;
    return count->interface < GPU_INTERFACE_COUNT && count->calls > 0 &&
           count->counted_calls >= 0 && is_duration(count->time);
}

DEFINE_RECORD(GPU, struct segment_gpu, .is_whole_block = true, .check = check_gpu);
DEFINE_RECORD(GPU_CALLS, struct segment_gpu_call, .has_owner = true, .check = check_gpu_call);
DEFINE_RECORD(GPU_TIMES, struct segment_gpu_time, .check = check_gpu_time);
DEFINE_RECORD(GPU_OPERATIONS, struct segment_gpu_operation, .check = check_gpu_operation);
DEFINE_RECORD(GPU_COUNTS, struct segment_gpu_count, .check = check_gpu_count);
