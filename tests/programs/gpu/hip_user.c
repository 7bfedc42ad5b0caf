/* Uses the double of libamdhip64. On device 0 it launches 10 saxpys of 10 ms, and beside them a
 * copy; on device 1, 5 kernels of 10 ms and one of RCCL's. It prints the errors that it is given.
 */
#include <hip/hip_runtime_api.h>
#include <likwid-marker.h>
#include <stdio.h>

#include "model.h"

static const struct model_kernel saxpy = {"_Z5saxpyifPfS_", 10000000}, scale = {"scale", 10000000},
                                 exchange = {"_Z16rccl_main_kernelP11ncclDevCommmP8ncclWork",
                                             10000000};

static hipError_t launch(const struct model_kernel *kernel, hipStream_t stream)
{
    return hipLaunchKernel(kernel, (dim3){1, 2, 3}, (dim3){4, 5, 6}, NULL, 7, stream); // launch
}

int main(int argc, char **argv)
{
    hipStream_t side = NULL;
    printf("%d", hipStreamCreate(&side));
    if (argc > 1)
        return 0;
    ROCMON_MARKER_INIT;
    ROCMON_MARKER_START("solve");
    for (int i = 0; i < 10; i++)
        launch(&saxpy, NULL);
    hipMemcpyAsync(NULL, NULL, 1000, hipMemcpyHostToDevice, side);
    ROCMON_MARKER_STOP("solve");
    hipMemcpy(NULL, NULL, 200, hipMemcpyDeviceToHost);
    printf(" %d", hipGetLastError());
    hipStreamBeginCapture(side, hipStreamCaptureModeGlobal);
    launch(&saxpy, side);
    printf(" %d", launch(NULL, NULL));
    hipSetDevice(1);
    for (int i = 0; i < 5; i++)
        hipModuleLaunchKernel((hipFunction_t)&scale, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    launch(&exchange, NULL);
    hipDeviceSynchronize();
    printf(" %d\n", hipGetLastError());
    return 0;
}
