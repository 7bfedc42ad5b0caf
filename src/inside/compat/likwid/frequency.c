/* The frequencies that the kernel shows to any user. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/likwid/library.h"

/* NULL if there is none. The caller frees. */
static char *read_setting(int cpu, const char *name)
{
    char path[128], line[4096];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cpufreq/%s", cpu, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *setting = fgets(line, sizeof line, file) ? strndup(line, strcspn(line, "\n")) : NULL;
    fclose(file);
    return setting;
}

static uint64_t read_frequency(int cpu, const char *name, uint64_t otherwise)
{
    char *text = read_setting(cpu, name);
    uint64_t frequency = text ? strtoull(text, NULL, 10) : 0;
    free(text);
    return frequency ? frequency : otherwise;
}

#define FREQUENCY(function, name, otherwise)         \
    uint64_t function(int cpu)                       \
    {                                                \
        return read_frequency(cpu, name, otherwise); \
    }

FREQUENCY(freq_getCpuClockBase, "base_frequency", 0)
FREQUENCY(freq_getCpuClockCurrent, "scaling_cur_freq", 0)
FREQUENCY(freq_getCpuClockMax, "scaling_max_freq", UINT64_MAX)
FREQUENCY(freq_getCpuClockMin, "scaling_min_freq", UINT64_MAX)
FREQUENCY(freq_getConfCpuClockMax, "cpuinfo_max_freq", UINT64_MAX)
FREQUENCY(freq_getConfCpuClockMin, "cpuinfo_min_freq", UINT64_MAX)

char *freq_getGovernor(int cpu)
{
    return read_setting(cpu, "scaling_governor");
}

char *freq_getAvailFreq(int cpu)
{
    return read_setting(cpu, "scaling_available_frequencies");
}

char *freq_getAvailGovs(int cpu)
{
    return read_setting(cpu, "scaling_available_governors");
}

int freq_init(void)
{
    return 0;
}

void freq_finalize(void)
{
}
