/* The part of OpenCL's ABI that the layer uses; a test holds it against the real headers. Places of
 * arguments count from 0, and 0 also stands for none. */
#pragma once
/* clang-format off */

/* X(name, its slot in the table of functions) */
#define OPENCL_QUERIES(X) \
    X(clGetPlatformIDs, 0) \
    X(clGetDeviceIDs, 2) \
    X(clGetDeviceInfo, 3) \
    X(clGetCommandQueueInfo, 12) \
    X(clGetKernelInfo, 39) \
    X(clGetEventInfo, 42) \
    X(clRetainEvent, 43) \
    X(clReleaseEvent, 44) \
    X(clGetEventProfilingInfo, 45)

/* X(name, slot, what else it is) */
#define OPENCL_CALLS(X) \
    X(clCreateContext, 4, PLAIN) \
    X(clCreateContextFromType, 5, PLAIN) \
    X(clReleaseContext, 7, PLAIN) \
    X(clCreateCommandQueue, 9, QUEUE) \
    X(clReleaseCommandQueue, 11, WAIT) \
    X(clCreateBuffer, 14, PLAIN) \
    X(clReleaseMemObject, 18, PLAIN) \
    X(clCreateProgramWithBinary, 27, PLAIN) \
    X(clBuildProgram, 30, PLAIN) \
    X(clCreateKernel, 34, PLAIN) \
    X(clWaitForEvents, 41, WAIT) \
    X(clFlush, 46, PLAIN) \
    X(clFinish, 47, WAIT) \
    X(clCompileProgram, 98, PLAIN) \
    X(clLinkProgram, 99, PLAIN) \
    X(clCreateCommandQueueWithProperties, 123, QUEUE_WITH_LIST)

/* X(name, slot, operation, place of the event, of the bytes, of an array of three sizes, of the
 * flag that makes it wait) */
#define OPENCL_COMMANDS(X) \
    X(clEnqueueReadBuffer, 48, TO_HOST, 8, 4, 0, 2) \
    X(clEnqueueWriteBuffer, 49, TO_DEVICE, 8, 4, 0, 2) \
    X(clEnqueueCopyBuffer, 50, ON_DEVICE, 8, 5, 0, 0) \
    X(clEnqueueReadImage, 51, TO_HOST, 10, 0, 0, 2) \
    X(clEnqueueWriteImage, 52, TO_DEVICE, 10, 0, 0, 2) \
    X(clEnqueueCopyImage, 53, ON_DEVICE, 8, 0, 0, 0) \
    X(clEnqueueCopyImageToBuffer, 54, ON_DEVICE, 8, 0, 0, 0) \
    X(clEnqueueCopyBufferToImage, 55, ON_DEVICE, 8, 0, 0, 0) \
    X(clEnqueueMapBuffer, 56, COPY, 8, 0, 0, 2) \
    X(clEnqueueMapImage, 57, COPY, 10, 0, 0, 2) \
    X(clEnqueueUnmapMemObject, 58, COPY, 5, 0, 0, 0) \
    X(clEnqueueNDRangeKernel, 59, KERNEL, 8, 0, 0, 0) \
    X(clEnqueueTask, 60, KERNEL, 4, 0, 0, 0) \
    X(clEnqueueReadBufferRect, 86, TO_HOST, 13, 0, 5, 2) \
    X(clEnqueueWriteBufferRect, 87, TO_DEVICE, 13, 0, 5, 2) \
    X(clEnqueueCopyBufferRect, 88, ON_DEVICE, 12, 0, 5, 0) \
    X(clEnqueueFillBuffer, 102, FILL, 8, 5, 0, 0) \
    X(clEnqueueFillImage, 103, FILL, 7, 0, 0, 0) \
    X(clEnqueueMigrateMemObjects, 104, COPY, 6, 0, 0, 0) \
    X(clEnqueueSVMMemcpy, 129, COPY, 7, 4, 0, 1) \
    X(clEnqueueSVMMemFill, 130, FILL, 7, 4, 0, 0) \
    X(clEnqueueSVMMap, 131, COPY, 7, 0, 0, 1) \
    X(clEnqueueSVMUnmap, 132, COPY, 4, 0, 0, 0)

#define OPENCL_CONSTANTS(X) \
    X(CL_INVALID_VALUE, -30) \
    X(CL_QUEUE_PROFILING_ENABLE, 2) \
    X(CL_DEVICE_TYPE_GPU, 4) \
    X(CL_DEVICE_TYPE, 0x1000) \
    X(CL_DEVICE_NAME, 0x102B) \
    X(CL_DEVICE_UUID_KHR, 0x106A) \
    X(CL_DEVICE_PCI_BUS_INFO_KHR, 0x410F) \
    X(CL_DEVICE_TOPOLOGY_AMD, 0x4037) \
    X(CL_QUEUE_DEVICE, 0x1091) \
    X(CL_QUEUE_PROPERTIES, 0x1093) \
    X(CL_KERNEL_FUNCTION_NAME, 0x1190) \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3) \
    X(CL_PROFILING_COMMAND_QUEUED, 0x1280) \
    X(CL_PROFILING_COMMAND_START, 0x1282) \
    X(CL_PROFILING_COMMAND_END, 0x1283) \
    X(CL_LAYER_API_VERSION, 0x4240) \
    X(CL_LAYER_NAME, 0x4241) \
    X(CL_LAYER_API_VERSION_100, 100)
