// Launches saxpys on the first GPU. It prints their time by its own events, and the loop's wall
// time. Usage: saxpy ELEMENTS LAUNCHES [exit|kill|graph]
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>

#include <likwid-marker.h>
#include <nvtx3/nvToolsExt.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "saxpy: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void saxpy(int count, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = fmaf(a, x[i], y[i]);
}

__attribute__((noinline)) static void solve(int count, int launches, float *x, float *y,
                                            cudaStream_t stream)
{
    for (int i = 0; i < launches; i++)
        saxpy<<<(count + 255) / 256, 256, 0, stream>>>(count, 2, x, y);
    check(cudaGetLastError());
}

static void solve_as_graph(int count, int launches, float *x, float *y, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    solve(count, launches, x, y, stream);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&instance, graph, 0));
    check(cudaGraphLaunch(instance, stream));
}

int main(int argc, char **argv)
{
    int count = argc > 2 ? atoi(argv[1]) : 1, launches = argc > 2 ? atoi(argv[2]) : 1;
    std::string ending = argc > 3 ? argv[3] : "";
    float *x, *y, first, milliseconds;
    cudaStream_t stream;
    cudaEvent_t start, end;
    check(cudaMalloc(&x, count * sizeof *x));
    check(cudaMalloc(&y, count * sizeof *y));
    check(cudaStreamCreate(&stream));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    NVMON_MARKER_INIT;
    solve(count, 1, x, y, stream); // loads the kernel
    check(cudaDeviceSynchronize());

    nvtxRangePushA("solve");
    NVMON_MARKER_START("saxpy");
    auto began = std::chrono::steady_clock::now();
    check(cudaEventRecord(start, stream));
    (ending == "graph" ? solve_as_graph : solve)(count, launches, x, y, stream);
    check(cudaEventRecord(end, stream));
    check(cudaEventSynchronize(end));
    if (ending == "exit")
        return 0;
    std::chrono::duration<double> wall = std::chrono::steady_clock::now() - began;
    NVMON_MARKER_STOP("saxpy");
    nvtxRangePop();

    check(cudaEventElapsedTime(&milliseconds, start, end));
    check(cudaMemcpy(&first, y, sizeof first, cudaMemcpyDeviceToHost));
    printf("%.9f %.9f\n", milliseconds / 1e3, wall.count());
    if (ending == "kill") {
        sleep(1);
        raise(SIGKILL);
    }
    NVMON_MARKER_CLOSE;
}
