/* The functions of HIP that are interposed; a test holds this against the real headers. Places
 * count argument registers from 0, so a dim3 takes two; 0 also stands for none. */
#pragma once
/* clang-format off */

/* X(name, whether it waits for the device) */
#define HIP_CALLS(X) \
    X(hipInit, 0) \
    X(hipSetDevice, 0) \
    X(hipMalloc, 0) \
    X(hipMallocManaged, 0) \
    X(hipMallocAsync, 0) \
    X(hipMallocPitch, 0) \
    X(hipHostMalloc, 0) \
    X(hipHostRegister, 0) \
    X(hipHostUnregister, 0) \
    X(hipFree, 1) \
    X(hipFreeAsync, 0) \
    X(hipHostFree, 0) \
    X(hipStreamCreate, 0) \
    X(hipStreamCreateWithFlags, 0) \
    X(hipStreamDestroy, 0) \
    X(hipModuleLoad, 0) \
    X(hipModuleLoadData, 0) \
    X(hipEventRecord, 0) \
    X(hipStreamWaitEvent, 0) \
    X(hipStreamQuery, 0) \
    X(hipEventQuery, 0) \
    X(hipGraphInstantiate, 0) \
    X(hipDeviceSynchronize, 1) \
    X(hipStreamSynchronize, 1) \
    X(hipStreamSynchronize_spt, 1) \
    X(hipEventSynchronize, 1)

/* X(name, operation, place of the stream, of the bytes, of their factor, of the direction). For a
 * kernel the last is how it is named. Each of these also has a twin for the thread's own stream. */
#define HIP_TWINNED_COMMANDS(X) \
    X(hipLaunchKernel, KERNEL, 7, 0, 0, BY_POINTER) \
    X(hipLaunchCooperativeKernel, KERNEL, 7, 0, 0, BY_POINTER) \
    X(hipGraphLaunch, KERNEL, 1, 0, 0, AS_GRAPH) \
    X(hipMemcpy, COPY, 0, 2, 0, 3) \
    X(hipMemcpyAsync, COPY, 4, 2, 0, 3) \
    X(hipMemcpy2D, COPY, 0, 4, 5, 6) \
    X(hipMemcpy2DAsync, COPY, 7, 4, 5, 6) \
    X(hipMemcpy3D, COPY, 0, 0, 0, 0) \
    X(hipMemcpy3DAsync, COPY, 1, 0, 0, 0) \
    X(hipMemcpyToSymbol, COPY, 0, 2, 0, 4) \
    X(hipMemcpyToSymbolAsync, COPY, 5, 2, 0, 4) \
    X(hipMemcpyFromSymbol, COPY, 0, 2, 0, 4) \
    X(hipMemcpyFromSymbolAsync, COPY, 5, 2, 0, 4) \
    X(hipMemset, FILL, 0, 2, 0, 0) \
    X(hipMemsetAsync, FILL, 3, 2, 0, 0) \
    X(hipMemset2D, FILL, 0, 3, 4, 0) \
    X(hipMemset2DAsync, FILL, 5, 3, 4, 0)

#define HIP_OTHER_COMMANDS(X) \
    X(hipExtLaunchKernel, KERNEL, 7, 0, 0, BY_POINTER) \
    X(hipModuleLaunchKernel, KERNEL, 8, 0, 0, BY_HANDLE) \
    X(hipExtModuleLaunchKernel, KERNEL, 8, 0, 0, BY_HANDLE) \
    X(hipMemcpyWithStream, COPY, 4, 2, 0, 3) \
    X(hipMemcpyHtoD, TO_DEVICE, 0, 2, 0, 0) \
    X(hipMemcpyHtoDAsync, TO_DEVICE, 3, 2, 0, 0) \
    X(hipMemcpyDtoH, TO_HOST, 0, 2, 0, 0) \
    X(hipMemcpyDtoHAsync, TO_HOST, 3, 2, 0, 0) \
    X(hipMemcpyDtoD, ON_DEVICE, 0, 2, 0, 0) \
    X(hipMemcpyDtoDAsync, ON_DEVICE, 3, 2, 0, 0) \
    X(hipMemcpyPeer, ON_DEVICE, 0, 4, 0, 0) \
    X(hipMemcpyPeerAsync, ON_DEVICE, 5, 4, 0, 0) \
    X(hipMemsetD8, FILL, 0, 2, 0, 0) \
    X(hipMemsetD8Async, FILL, 3, 2, 0, 0)

/* rocBLAS calls it by this name, which has C++'s linkage. */
#define HIP_EXTENDED_LAUNCH                                                                      \
    "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_" \
    "tS6_j"

#define HIP_CONSTANTS(X) \
    X(hipErrorInvalidValue, 1) \
    X(hipErrorNoDevice, 100) \
    X(hipErrorNotReady, 600) \
    X(hipMemcpyHostToHost, 0) \
    X(hipMemcpyHostToDevice, 1) \
    X(hipMemcpyDeviceToHost, 2) \
    X(hipMemcpyDeviceToDevice, 3) \
    X(hipStreamCaptureModeRelaxed, 2)
#define HIP_STREAM_PER_THREAD 2
#define HIP_EVENT_WITHOUT_FENCE 0x20000000 /* hipEventDisableSystemFence, which HIP 5.2 lacks */
