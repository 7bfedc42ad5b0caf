/* NVIDIA's GPUs. They are read once, in another process, so that this one starts CUDA when it will.
 */
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "compat/likwid/library.h"

static GpuTopology topology;
static int chosen_count;

static void read_device(GpuDevice *device, int number, char **text)
{
    *device = (GpuDevice){number, -1, strsep(text, LIKWID_SEPARATOR), .short_name = GPU_FAMILY};
    char *numbers = strsep(text, LIKWID_SEPARATOR);
    device->mem = numbers ? strtoull(numbers, &numbers, 10) : 0;
    for (size_t at = offsetof(GpuDevice, ccapMajor);
         numbers && at <= offsetof(GpuDevice, integrated); at += sizeof(int))
        memcpy((char *)device + at, &(int){(int)strtol(numbers, &numbers, 10)}, sizeof(int));
}

int topology_gpu_init(void)
{
    static char *answer;
    if (!answer && (answer = ask_eaves(LIKWID_GPUS, NULL, NULL))) {
        char *rest = answer;
        int count = (int)strtol(strsep(&rest, LIKWID_SEPARATOR), NULL, 10);
        topology.devices = count > 0 ? calloc((size_t)count, sizeof *topology.devices) : NULL;
        for (; topology.devices && topology.numDevices < count; topology.numDevices++)
            read_device(&topology.devices[topology.numDevices], topology.numDevices, &rest);
    }
    return topology.numDevices ? 0 : -ENODEV;
}

void topology_gpu_finalize(void)
{
}

GpuTopology_t get_gpuTopology(void)
{
    return topology.numDevices ? &topology : NULL;
}

int nvmon_init(int count, const int *gpus)
{
    (void)gpus;
    chosen_count = count > 0 && !topology_gpu_init() ? count : 0;
    return chosen_count ? 0 : -ENODEV;
}

void nvmon_finalize(void)
{
    chosen_count = 0;
}

int nvmon_getNumberOfGPUs(void)
{
    return chosen_count;
}
