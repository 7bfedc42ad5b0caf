/* What the examples for GPUs share: OpenCL's set-up, and one kernel whose length they choose. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

struct device {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem data;
};

static inline void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL failed with error %d\n", status);
        exit(1);
    }
}

/* Queues the kernel and returns at once. It runs for a few nanoseconds a step. */
static inline void launch(struct device device, int steps)
{
    size_t one = 1;
    check(clSetKernelArg(device.kernel, 1, sizeof steps, &steps));
    check(clEnqueueNDRangeKernel(device.queue, device.kernel, 1, NULL, &one, &one, 0, NULL, NULL));
}

/* The first platform's device of that number, with a copy of the data and its kernel compiled. */
static inline struct device open_device(cl_uint number, float *data, size_t bytes)
{
    const char *source = "kernel void advance(global float *data, int steps) {"
                         "    float x = data[0];"
                         "    for (int step = 0; step < steps; step++)"
                         "        x = 3.9f * x * (1 - x);"
                         "    data[0] = x;"
                         "}";
    cl_platform_id platform;
    cl_device_id ids[8];
    cl_uint count;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, ids, &count));
    check(number < count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
    cl_context context = clCreateContext(NULL, 1, &ids[number], NULL, NULL, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

    struct device device = {
        .queue = clCreateCommandQueueWithProperties(context, ids[number], NULL, NULL),
        .kernel = clCreateKernel(program, "advance", NULL),
        .data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, NULL),
    };
    check(clSetKernelArg(device.kernel, 0, sizeof(cl_mem), &device.data));
    launch(device, 0); /* some drivers finish compiling at the first launch */
    check(clFinish(device.queue));
    return device;
}
