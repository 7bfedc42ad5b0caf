/* Plants one kind of loss on OpenCL's devices, and prints each command's times by its own events:
 * name, device, start and end. Usage: opencl SCENE */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "../clocks.h"
#include "eaves.h"

#define NOINLINE __attribute__((noinline))
#define BYTES (32 << 20)
#define MILLISECOND 500000 /* trips, roughly */

static const char *source =
    "#define BODY float x = a[0]; for (int i = 0; i < n; i++) x = x * 0.5f + 1; a[0] = x;\n"
    "kernel void relax(global float *a, int n) { BODY }\n"
    "kernel void smooth(global float *a, int n) { BODY }\n";

enum { RELAX, SMOOTH };
static const char *const names[] = {"relax", "smooth"};
static cl_command_queue queues[2][2];
static cl_kernel kernels[2];
static cl_mem buffers[2][2];
static char *data;
static int rank;

static struct command {
    const char *name;
    int device;
    cl_event event;
} commands[20000];
static int command_count;

static void check(cl_int status)
{
    if (status) {
        fprintf(stderr, "OpenCL's error %d\n", status);
        exit(1);
    }
}

static cl_event *event_for(const char *name, int device)
{
    commands[command_count] = (struct command){name, device, NULL};
    return &commands[command_count++].event;
}

static NOINLINE void launch(int kernel, int device, int stream, int trips)
{
    size_t one = 1;
    check(clSetKernelArg(kernels[kernel], 0, sizeof(cl_mem), &buffers[device][stream]));
    check(clSetKernelArg(kernels[kernel], 1, sizeof trips, &trips));
    cl_command_queue queue = queues[device][stream];
    cl_event *event = event_for(names[kernel], device);
    check(clEnqueueNDRangeKernel(queue, kernels[kernel], 1, 0, &one, &one, 0, 0, event)); // launch
}

static void finish(void)
{
    for (int i = 0; i < 4; i++)
        check(clFinish(queues[i / 2][i % 2]));
}

static NOINLINE void host_work(double seconds)
{
    BURN(seconds); // host
}

static void imbalance(void)
{
    for (int step = 0; step < 10; step++) {
        launch(RELAX, 0, 0, 10 * MILLISECOND);
        launch(RELAX, 1, 0, 30 * MILLISECOND);
        launch(SMOOTH, 1, 1, 10 * MILLISECOND);
        finish();
    }
}

static void idle(void)
{
    for (int step = 0; step < 10; step++) {
        launch(RELAX, 0, 0, 20 * MILLISECOND);
        finish();
        host_work(0.03);
    }
}

static void copies(void)
{
    for (int step = 0; step < 20; step++) {
        cl_event *event = event_for("to_device", 0);
        check(clEnqueueWriteBuffer(queues[0][0], buffers[0][0], 0, 0, BYTES, data, 0, 0, event));
        launch(RELAX, 0, 0, MILLISECOND);
        event = event_for("to_host", 0);
        check(clEnqueueReadBuffer(queues[0][0], buffers[0][0], 1, 0, BYTES / 2, data, 0, 0, event));
    }
}

static void tiny(void)
{
    for (int step = 0; step < 15000; step++) {
        launch(RELAX, 0, 0, 1);
        check(clFinish(queues[0][0])); // wait
    }
}

static void busy(void)
{
    for (int step = 0; step < 10; step++)
        launch(RELAX, 0, 0, 30 * MILLISECOND);
}

static void work_of_rank(int device)
{
    for (int step = 0; step < 10; step++) {
        launch(RELAX, device, 0, (10 + 20 * rank) * MILLISECOND);
        finish();
#ifdef WITH_MPI
        MPI_Barrier(MPI_COMM_WORLD);
#endif
        usleep(10000);
    }
}

static void own_devices(void)
{
    work_of_rank(rank);
}

static void one_device(void)
{
    work_of_rank(0);
}

static void prepare(void)
{
    cl_platform_id platform;
    cl_device_id devices[2];
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    data = calloc(1, BYTES);
    for (int i = 0; i < 4; i++) {
        queues[i / 2][i % 2] = clCreateCommandQueueWithProperties(
            context, devices[i / 2], getenv("UNTIMED") ? NULL : timed, NULL);
        buffers[i / 2][i % 2] =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, i ? 4 : BYTES, data, NULL);
        kernels[i % 2] = i < 2 ? clCreateKernel(program, names[i], NULL) : kernels[i % 2];
    }
}

static void print_commands(double elapsed)
{
    char path[32];
    snprintf(path, sizeof path, "commands-%d", rank);
    FILE *file = fopen(path, "w");
    fprintf(file, "%.9f\n", elapsed);
    for (const struct command *command = commands; command < commands + command_count; command++) {
        cl_ulong start = 0, end = 0;
        clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_START, 8, &start, NULL);
        clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_END, 8, &end, NULL);
        fprintf(file, "%s %d %lu %lu\n", command->name, command->device, start, end);
    }
    fclose(file);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"imbalance", imbalance},
                  {"idle", idle},
                  {"copies", copies},
                  {"tiny", tiny},
                  {"busy", busy},
                  {"own_devices", own_devices},
                  {"one_device", one_device}};
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    prepare();
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    eaves_region_begin("solve");
    double began = now();
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (!strcmp(argv[1], scenes[i].name))
            scenes[i].play();
    finish();
    double elapsed = now() - began;
    eaves_region_end("solve");
    print_commands(elapsed);
    /* Its end is seen by no call that waits. */
    const char *ending = getenv("ENDING");
    if (ending) {
        launch(SMOOTH, 0, 0, MILLISECOND);
        cl_int status = CL_QUEUED;
        for (clFlush(queues[0][0]); status > CL_COMPLETE;)
            clGetEventInfo(commands[command_count - 1].event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                           sizeof status, &status, NULL);
        if (!strcmp(ending, "kill")) {
            sleep(1);
            raise(SIGKILL);
        }
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
