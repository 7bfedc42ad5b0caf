#include "cuda/probe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "cuda/configuration.h"

#define NO_DRIVER "no NVIDIA driver or GPU was found. Check `nvidia-smi` on this node"
#define NO_CHIP                                                                                  \
    "CUPTI cannot count on this GPU. That needs compute capability 7.5, and a driver as new as " \
    "CUPTI"

/* Of the metrics up to `last` that are in its set; 0 if CUPTI refuses them. */
static size_t passes_of(const struct cuda_probe *probe, const char *const *metrics, size_t last)
{
    const char *chosen[MOST_GPU_METRICS];
    size_t count = 0;
    for (size_t i = 0; i <= last; i++)
        if (probe->sets[i] == probe->sets[last])
            chosen[count++] = metrics[i];
    struct cuda_configuration configuration;
    size_t passes =
        cuda_configure(&configuration, probe->chip, chosen, count) ? 0 : configuration.passes;
    cuda_configuration_free(&configuration);
    return passes;
}

/* Each metric joins the first set that has room. */
static void split(struct cuda_probe *probe, const char *const *metrics, size_t count)
{
    if (passes_of(probe, metrics, count - 1) == 1)
        return;
    for (int i = 0, used = 0; i < (int)count; i++) {
        size_t passes = 0;
        while ((passes = passes_of(probe, metrics, (size_t)i)) > 1 && probe->sets[i] < used)
            probe->sets[i]++;
        probe->sets[i] = passes == 1 ? probe->sets[i]
                         : passes    ? METRIC_NEEDS_PASSES
                                     : METRIC_UNKNOWN;
        used = MAX(used, probe->sets[i] + 1);
    }
}

static const char *find_chip(struct cuda_probe *probe, uint32_t device)
{
    const char *chip = getenv(CHIP_VARIABLE);
    struct cuda_host host = {0};
    if (driver_load() && !cuda.cuInit(0))
        cuda.cuDeviceGetCount(&probe->devices);
    if (!probe->devices && !chip)
        return NO_DRIVER;
    enum cupti_state state = cupti_load();
    probe->can_trace = state == CUPTI_LOADED;
    if (!cupti_can_count())
        return state == CUPTI_MISSING ? CUPTI_IS_MISSING
               : state == CUPTI_OLD   ? CUPTI_IS_OLD
                                      : CUPTI_CANNOT_COUNT;
    if (probe->devices && cuda_chip_of(device, &chip))
        return NO_CHIP;
    host.chip = chip;
    snprintf(probe->chip, sizeof probe->chip, "%s", chip);
    return ask_cuptiProfilerHostInitialize(&host) ? NO_CHIP : NULL;
}

struct cuda_probe cuda_probe(uint32_t device, const char *const *metrics, size_t count)
{
    struct cuda_probe found = {.obstacle =
                                   "CUPTI crashed, as 13.2 does with no driver. Check "
                                   "`nvidia-smi`, or name another libcupti in " CUPTI_VARIABLE};
    struct cuda_probe *shared =
        mmap(NULL, sizeof found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return found;
    *shared = found;
    pid_t child = fork();
    if (!child) {
        found.obstacle = find_chip(&found, device);
        if (!found.obstacle && count)
            split(&found, metrics, count);
        *shared = found;
        _exit(EXIT_SUCCESS);
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    found = *shared;
    munmap(shared, sizeof found);
    return found;
}
