/* What needs root or the CPU's registers. Each function returns what LIKWID's does when it has no
 * access. Many programs ignore that, so each also says why, once. */
#include <math.h>

#include "compat/likwid/library.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REGISTERS "it needs the CPU's registers, which eaves does not touch"
#define ENERGY REGISTERS "; the group ENERGY has the kernel's energy counters"
#define ROOT "it needs root, and eaves changes no setting of the machine"
#define MEMORY "it would take most of the node's memory"

#define REFUSED(type, name, parameters, answer, reason)   \
    type name parameters                                  \
    {                                                     \
        TELL_ONCE("%s is not served: %s", #name, reason); \
        return answer;                                    \
    }

static int no_temperature(uint32_t *degrees)
{
    if (degrees)
        *degrees = 0;
    return -EIO;
}

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
REFUSED(int, HPMaddThread, (uint32_t cpu), -ENODEV, REGISTERS)

REFUSED(int, power_init, (int cpu), false, ENERGY)
REFUSED(int, power_read, (int cpu, uint64_t address, uint64_t *value), -EIO, ENERGY)
REFUSED(int, power_start, (PowerData_t data, int cpu, PowerType domain), -EIO, ENERGY)
REFUSED(int, power_stop, (PowerData_t data, int cpu, PowerType domain), -EIO, ENERGY)
REFUSED(double, power_printEnergy, (const PowerData *data), NAN, ENERGY)
REFUSED(double, power_getEnergyUnit, (int domain), NAN, ENERGY)
REFUSED(int, power_limitGet, (int cpu, PowerType domain, double *power, double *seconds), -EFAULT,
        REGISTERS)
REFUSED(int, power_limitSet, (int cpu, PowerType domain, double power, double seconds, int clamps),
        -EFAULT, ROOT)
REFUSED(int, power_limitState, (int cpu, PowerType domain), -EFAULT, REGISTERS)

REFUSED(void, thermal_init, (int cpu), , REGISTERS)
REFUSED(int, thermal_read, (int cpu, uint32_t *degrees), no_temperature(degrees), REGISTERS)
REFUSED(int, thermal_tread, (int descriptor, int cpu, uint32_t *degrees), no_temperature(degrees),
        REGISTERS)

REFUSED(uint64_t, freq_setCpuClockMax, (int cpu, uint64_t frequency), (uint64_t)-EINVAL, ROOT)
REFUSED(uint64_t, freq_setCpuClockMin, (int cpu, uint64_t frequency), (uint64_t)-EINVAL, ROOT)
REFUSED(int, freq_setGovernor, (int cpu, const char *governor), -EPERM, ROOT)
REFUSED(int, freq_getTurbo, (int cpu), -1, REGISTERS)
REFUSED(int, freq_setTurbo, (int cpu, int is_on), -1, ROOT)
REFUSED(uint64_t, freq_getUncoreFreqMin, (int socket), 0, REGISTERS)
REFUSED(uint64_t, freq_getUncoreFreqMax, (int socket), 0, REGISTERS)
REFUSED(uint64_t, freq_getUncoreFreqCur, (int socket), 0, REGISTERS)
REFUSED(int, freq_setUncoreFreqMin, (int socket, uint64_t frequency), -EPERM, ROOT)
REFUSED(int, freq_setUncoreFreqMax, (int socket, uint64_t frequency), -EPERM, ROOT)

REFUSED(void, cpuFeatures_init, (void), , REGISTERS)
REFUSED(void, cpuFeatures_print, (int cpu), , REGISTERS)
REFUSED(int, cpuFeatures_get, (int cpu, CpuFeature feature), -EINVAL, REGISTERS)
REFUSED(int, cpuFeatures_enable, (int cpu, CpuFeature feature, int prints), -1, ROOT)
REFUSED(int, cpuFeatures_disable, (int cpu, CpuFeature feature, int prints), -1, ROOT)

REFUSED(void, memsweep_domain, (int node), , MEMORY)
REFUSED(void, memsweep_threadGroup, (const int *cpus, int count), , MEMORY)
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

const char *power_names[NUM_POWER_DOMAINS] = {"PKG", "PP0", "PP1", "DRAM", "PLATFORM"};
PowerInfo power_info;

PowerInfo_t get_powerInfo(void)
{
    return &power_info;
}

void power_finalize(void)
{
}

int HPMinit(void)
{
    return topology_init();
}

void HPMfinalize(void)
{
}

char *cpuFeatures_name(CpuFeature feature)
{
    static char *const names[CPUFEATURES_MAX] = {"HW_PREFETCHER",
                                                 "CL_PREFETCHER",
                                                 "DCU_PREFETCHER",
                                                 "IP_PREFETCHER",
                                                 "FAST_STRINGS",
                                                 "THERMAL_CONTROL",
                                                 "PERF_MON",
                                                 "FERR_MULTIPLEX",
                                                 "BRANCH_TRACE_STORAGE",
                                                 "XTPR_MESSAGE",
                                                 "PEBS",
                                                 "SPEEDSTEP",
                                                 "MONITOR",
                                                 "SPEEDSTEP_LOCK",
                                                 "CPUID_MAX_VAL",
                                                 "XD_BIT",
                                                 "DYN_ACCEL",
                                                 "TURBO_MODE",
                                                 "TM2"};
    return (unsigned)feature < CPUFEATURES_MAX ? names[feature] : NULL;
}
