/* The topology. It is read once, and stays. */
#include "compat/likwid/topology.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

CpuInfo cpuid_info;
CpuTopology cpuid_topology;
NumaTopology numa_info;
static AffinityDomains domains;
static int status = -EFAULT;

static uint64_t take(char **text)
{
    return strtoull(*text, text, 10);
}

/* So many structs of that many numbers each. */
static void *take_array(char **text, size_t count, size_t size)
{
    uint32_t *numbers = calloc(count + 1, size);
    for (size_t i = 0; numbers && i < count * size / sizeof *numbers; i++)
        numbers[i] = (uint32_t)take(text);
    return numbers;
}

static void read_info(char **text)
{
    struct utsname system;
    cpuid_info.osname = strsep(text, LIKWID_SEPARATOR);
    cpuid_info.name = strsep(text, LIKWID_SEPARATOR);
    cpuid_info.short_name = strsep(text, LIKWID_SEPARATOR);
    cpuid_info.features = strsep(text, LIKWID_SEPARATOR);
    cpuid_info.family = (uint32_t)take(text);
    cpuid_info.model = (uint32_t)take(text);
    cpuid_info.stepping = (uint32_t)take(text);
    cpuid_info.vendor = (uint32_t)take(text);
    cpuid_info.part = (uint32_t)take(text);
    cpuid_info.clock = take(text);
    cpuid_info.isIntel = (int)take(text);
    cpuid_info.featureFlags = take(text);
    if (!uname(&system))
        memccpy(cpuid_info.architecture, system.machine, '\0', sizeof cpuid_info.architecture - 1);
}

static bool read_topology(char **text)
{
    cpuid_topology.numSockets = (uint32_t)take(text);
    cpuid_topology.numDies = (uint32_t)take(text);
    uint32_t cores = (uint32_t)take(text);
    cpuid_topology.numHWThreads = (uint32_t)take(text);
    cpuid_topology.threadPool = take_array(text, cpuid_topology.numHWThreads, sizeof(HWThread));
    cpuid_topology.numCacheLevels = (uint32_t)take(text);
    cpuid_topology.cacheLevels =
        take_array(text, cpuid_topology.numCacheLevels, sizeof(CacheLevel));
    if (!cores || !cpuid_topology.numSockets || !cpuid_topology.threadPool ||
        !cpuid_topology.cacheLevels)
        return false;
    cpuid_topology.numCoresPerSocket = cores / cpuid_topology.numSockets;
    cpuid_topology.numThreadsPerCore = (cpuid_topology.numHWThreads + cores - 1) / cores;
    for (uint32_t i = 0; i < cpuid_topology.numHWThreads; i++)
        cpuid_topology.activeHWThreads += cpuid_topology.threadPool[i].inCpuSet;
    return true;
}

static bool read_numa(char **text)
{
    numa_info.numberOfNodes = (uint32_t)take(text);
    bool is_whole =
        (numa_info.nodes = calloc(numa_info.numberOfNodes + 1, sizeof *numa_info.nodes));
    for (NumaNode *node = numa_info.nodes;
         is_whole && node < numa_info.nodes + numa_info.numberOfNodes; node++) {
        node->id = (uint32_t)take(text);
        node->totalMemory = take(text);
        node->freeMemory = take(text);
        node->numberOfProcessors = (uint32_t)take(text);
        node->processors = take_array(text, node->numberOfProcessors, sizeof(uint32_t));
        node->numberOfDistances = numa_info.numberOfNodes;
        node->distances = take_array(text, node->numberOfDistances, sizeof(uint32_t));
        is_whole = node->processors && node->distances;
    }
    return is_whole;
}

static bool read_domain(char **text, AffinityDomain *domain)
{
    char letter = (char)take(text);
    unsigned number = (unsigned)take(text);
    domain->numberOfCores = (uint32_t)take(text);
    domain->numberOfProcessors = (uint32_t)take(text);
    domain->processorList = take_array(text, domain->numberOfProcessors, sizeof(int));
    domains.numberOfSocketDomains += letter == 'S';
    domains.numberOfNumaDomains += letter == 'M';
    domains.numberOfCacheDomains += letter == 'C';
    return domain->processorList &&
           asprintf(&domain->tag, letter == 'N' ? "%c" : "%c%u", letter, number) > 0;
}

/* One on each of the remaining lines. */
static bool read_domains(char **text)
{
    size_t lines = 0;
    for (const char *at = *text; *at; at++)
        lines += *at == '\n';
    bool is_whole = (domains.domains = calloc(lines + 1, sizeof *domains.domains));
    while (is_whole && (*text)[strspn(*text, " \n")])
        is_whole = read_domain(text, &domains.domains[domains.numberOfAffinityDomains++]);

    const CpuTopology *cpus = &cpuid_topology;
    domains.numberOfProcessorsPerSocket = cpus->numHWThreads / cpus->numSockets;
    domains.numberOfProcessorsPerCache = cpus->numCacheLevels
                                             ? cpus->cacheLevels[cpus->numCacheLevels - 1].threads
                                             : domains.numberOfProcessorsPerSocket;
    domains.numberOfCoresPerCache =
        domains.numberOfProcessorsPerCache / MAX(cpus->numThreadsPerCore, 1);
    return is_whole;
}

static void read_all(void)
{
    KEEP_ERRNO;
    char *text = ask_eaves(LIKWID_TOPOLOGY, NULL, NULL);
    if (text) {
        read_info(&text);
        status = read_topology(&text) && read_numa(&text) && read_domains(&text) ? 0 : -ENOMEM;
    }
}

int topology_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_all);
    return status;
}

int numa_init(void)
{
    return topology_init();
}

void topology_finalize(void)
{
}

void numa_finalize(void)
{
}

CpuInfo_t get_cpuInfo(void)
{
    return &cpuid_info;
}

CpuTopology_t get_cpuTopology(void)
{
    return &cpuid_topology;
}

NumaTopology_t get_numaTopology(void)
{
    return &numa_info;
}

int likwid_getNumberOfNodes(void)
{
    return topology_init() ? 0 : (int)numa_info.numberOfNodes;
}

void print_supportedCPUs(void)
{
    puts("eaves stands in for LIKWID on any x86-64 or 64-bit Arm processor.\n"
         "`eaves perfctr -a` lists the groups for this one.");
}

AffinityDomains *topology_domains(void)
{
    return topology_init() ? NULL : &domains;
}

const HWThread *topology_cpu(int cpu)
{
    for (uint32_t i = 0; !topology_init() && i < cpuid_topology.numHWThreads; i++)
        if (cpuid_topology.threadPool[i].apicId == (uint32_t)cpu)
            return &cpuid_topology.threadPool[i];
    return NULL;
}
