/* A double for libamdhip64, in the real headers' types. It aborts on what would harm a real
 * program. */
#include <assert.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "model.h"

struct ihipStream_t {
    int64_t free_at;
    int is_capturing;
};

struct ihipEvent_t {
    int64_t time;
};

static struct ihipStream_t defaults[DEVICES];
static __thread int current;
static __thread hipError_t last_error;

static hipStream_t stream_of(hipStream_t stream)
{
    return stream ? stream : &defaults[current];
}

static hipError_t queue(hipStream_t stream, int64_t nanoseconds)
{
    if (!stream_of(stream)->is_capturing)
        model_queue(&stream_of(stream)->free_at, nanoseconds);
    return hipSuccess;
}

hipError_t hipPeekAtLastError(void)
{
    return last_error;
}

hipError_t hipGetLastError(void)
{
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipGetDevice(int *device)
{
    *device = current;
    return hipSuccess;
}

hipError_t hipSetDevice(int device)
{
    current = device;
    return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device)
{
    snprintf(name, size, "Double of an MI250X");
    return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *id, int size, int device)
{
    snprintf(id, size, "0000:%02x:00.0", device);
    return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t *stream)
{
    *stream = calloc(1, sizeof **stream);
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
    model_wait(stream_of(stream)->free_at);
    return hipSuccess;
}

hipError_t hipDeviceSynchronize(void)
{
    return hipStreamSynchronize(NULL);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode)
{
    stream->is_capturing = 1;
    return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
    *status =
        stream_of(stream)->is_capturing ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
    return hipSuccess;
}

/* With DOUBLE_IS_OLD it refuses hipEventDisableSystemFence; otherwise it insists on that. */
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    if (getenv("DOUBLE_IS_OLD") && flags)
        return last_error = hipErrorInvalidValue;
    assert(getenv("DOUBLE_IS_OLD") || flags == 0x20000000);
    *event = calloc(1, sizeof **event);
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    free(event);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    assert(!stream_of(stream)->is_capturing);
    event->time = model_queue(&stream_of(stream)->free_at, 0);
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event)
{
    return event->time <= model_now() ? hipSuccess : (last_error = hipErrorNotReady);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t from, hipEvent_t to)
{
    *milliseconds = (float)(to->time - from->time) / 1e6F;
    return hipEventQuery(to);
}

const char *hipKernelNameRef(hipFunction_t kernel)
{
    return ((const struct model_kernel *)kernel)->name;
}

const char *hipKernelNameRefByPtr(const void *kernel, hipStream_t stream)
{
    return ((const struct model_kernel *)kernel)->name;
}

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                           size_t shared, hipStream_t stream)
{
    assert(grid.x == 1 && grid.y == 2 && grid.z == 3 && block.x == 4 && block.y == 5 &&
           block.z == 6 && shared == 7);
    return kernel ? queue(stream, ((const struct model_kernel *)kernel)->nanoseconds)
                  : (last_error = hipErrorInvalidDeviceFunction);
}

hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned x, unsigned y, unsigned z,
                                 unsigned i, unsigned j, unsigned k, unsigned shared,
                                 hipStream_t stream, void **arguments, void **extra)
{
    return queue(stream, ((const struct model_kernel *)kernel)->nanoseconds);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    return queue(stream, COPY_NANOSECONDS);
}

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind)
{
    hipMemcpyAsync(to, from, bytes, kind, NULL);
    return hipDeviceSynchronize();
}
