/* What LIKWID's library tells of the machine. The first argument chooses a case. Each line is a
 * label and numbers. */
#include <likwid.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clocks.h"

#define ROOM 64

static void show(const char *label, const int *numbers, long count)
{
    printf("%s", label);
    for (long i = 0; i < count; i++)
        printf(" %d", numbers[i]);
    putchar('\n');
}

static void topology(void)
{
    const CpuTopology *all = get_cpuTopology();
    const AffinityDomains *domains = get_affinityDomains();
    printf("model %u %u\n", get_cpuInfo()->family, get_cpuInfo()->model);
    printf("counts %u %u %u %u %u\n", all->numHWThreads, all->activeHWThreads, all->numSockets,
           all->numCoresPerSocket, all->numThreadsPerCore);
    for (const HWThread *cpu = all->threadPool; cpu < all->threadPool + all->numHWThreads; cpu++)
        printf("cpu%u %u %u %u %u\n", cpu->apicId, cpu->packageId, cpu->coreId, cpu->threadId,
               cpu->inCpuSet);
    for (uint32_t i = 0; i < all->numCacheLevels; i++)
        printf("L%u %u %u\n", all->cacheLevels[i].level, all->cacheLevels[i].size,
               all->cacheLevels[i].threads);
    for (int i = 0; i < likwid_getNumberOfNodes(); i++) {
        const NumaNode *node = &get_numaTopology()->nodes[i];
        printf("memory%u %lu %lu\n", node->id, node->totalMemory, node->freeMemory);
        printf("node%u", node->id);
        show("", (const int *)node->processors, node->numberOfProcessors);
        printf("distances%u", node->id);
        show("", (const int *)node->distances, node->numberOfDistances);
    }
    for (uint32_t i = 0; i < domains->numberOfAffinityDomains; i++)
        show(domains->domains[i].tag, domains->domains[i].processorList,
             domains->domains[i].numberOfProcessors);
}

static void lists(char **texts)
{
    int numbers[ROOM];
    for (; *texts; texts++)
        show(*texts, numbers, cpustr_to_cpulist(*texts, numbers, ROOM));
    show("cut", numbers, cpustr_to_cpulist("N", numbers, 3));
    show("nodes", numbers, nodestr_to_nodelist("1, 0,2", numbers, ROOM));
    show("sockets", numbers, sockstr_to_socklist("x,1", numbers, ROOM));
}

static int policy_of(void *address)
{
    int policy = -1;
    syscall(SYS_get_mempolicy, &policy, NULL, 0, address, address ? MPOL_F_ADDR : 0);
    return policy;
}

static void binding(int cpu)
{
    static char array[1 << 16];
    cpu_set_t mask;
    affinity_pinThread(cpu);
    sched_getaffinity(0, sizeof mask, &mask);
    printf("pinned %d %d %d %d\n", CPU_COUNT(&mask), affinity_threadGetProcessorId(),
           affinity_processGetProcessorId(), likwid_pinThread(100000));
    numa_membind(array + 1, sizeof array - 1, (int)get_numaTopology()->nodes->id);
    int policies[4] = {policy_of(NULL), policy_of(array + sizeof array - 1)};
    numa_setInterleaved(&cpu, 1);
    policies[2] = policy_of(NULL);
    numa_setMembind(&cpu, 1);
    policies[3] = policy_of(NULL);
    show("policies", policies, 4);
}

static void timers(void)
{
    TimerData timer;
    timer_init();
    double before = now();
    timer_start(&timer);
    timer_sleep(50000);
    timer_stop(&timer);
    printf("seconds %.9f %.9f\n", timer_print(&timer), now() - before);
    printf("ticks %lu %lu\n", timer_printCycles(&timer), timer_getCycleClock());
}

static void privileged(void)
{
    PowerData energy = {0};
    uint32_t degrees = 1;
    printf("access %d %d %d\n", HPMinit(), HPMaddThread(0), HPMaddThread(0));
    printf("power %d %d %d\n", power_init(0), get_powerInfo()->hasRAPL,
           power_start(&energy, 0, PKG));
    printf("thermal %d %d\n", thermal_read(0, &degrees), thermal_read(0, NULL));
    printf("settings %d %d %d\n", (int)freq_setCpuClockMax(0, 1000000),
           freq_setGovernor(0, "powersave"), freq_setUncoreFreqMin(0, 1000));
}

int main(int count, char **words)
{
    if (count < 2 || topology_init() || numa_init() || affinity_init())
        return 2;
    if (!strcmp(words[1], "topology"))
        topology();
    else if (!strcmp(words[1], "lists"))
        lists(words + 2);
    else if (!strcmp(words[1], "binding") && count == 3)
        binding((int)strtol(words[2], NULL, 10));
    else if (!strcmp(words[1], "timers"))
        timers();
    else
        privileged();
    return 0;
}
