/* The configuration and the topology, which LIKWID's bindings ask for before anything else. They
 * are read once, and stay. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "compat/likwid/library.h"
#include "segment/layout.h"

static CpuInfo info;
static CpuTopology topology;
static NumaTopology numa;

int init_configuration(void)
{
    return 0;
}

int destroy_configuration(void)
{
    return 0;
}

Configuration_t get_configuration(void)
{
    static Likwid_Configuration configuration = {.daemonMode = ACCESSMODE_PERF,
                                                 .maxNumThreads = CPU_MASK_WORDS * 64,
                                                 .maxNumNodes = CPU_MASK_WORDS * 64};
    return &configuration;
}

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
    info.osname = strsep(text, LIKWID_SEPARATOR);
    info.name = strsep(text, LIKWID_SEPARATOR);
    info.short_name = strsep(text, LIKWID_SEPARATOR);
    info.features = "";
    info.family = (uint32_t)take(text);
    info.model = (uint32_t)take(text);
    info.stepping = (uint32_t)take(text);
    info.clock = take(text);
    info.isIntel = !strncmp(info.name, "Intel", strlen("Intel"));
    if (!uname(&system))
        memccpy(info.architecture, system.machine, '\0', sizeof info.architecture - 1);
}

static bool read_topology(char **text)
{
    topology.numSockets = (uint32_t)take(text);
    topology.numDies = (uint32_t)take(text);
    uint32_t cores = (uint32_t)take(text);
    topology.numHWThreads = (uint32_t)take(text);
    topology.threadPool = take_array(text, topology.numHWThreads, sizeof(HWThread));
    topology.numCacheLevels = (uint32_t)take(text);
    topology.cacheLevels = take_array(text, topology.numCacheLevels, sizeof(CacheLevel));
    if (!cores || !topology.numSockets || !topology.threadPool || !topology.cacheLevels)
        return false;
    topology.numCoresPerSocket = cores / topology.numSockets;
    topology.numThreadsPerCore = topology.numHWThreads / cores;
    for (uint32_t i = 0; i < topology.numHWThreads; i++)
        topology.activeHWThreads += topology.threadPool[i].inCpuSet;
    return true;
}

static bool read_numa(char **text)
{
    numa.numberOfNodes = (uint32_t)take(text);
    bool is_whole = (numa.nodes = calloc(numa.numberOfNodes + 1, sizeof *numa.nodes));
    for (NumaNode *node = numa.nodes; is_whole && node < numa.nodes + numa.numberOfNodes; node++) {
        node->id = (uint32_t)take(text);
        node->totalMemory = take(text);
        node->freeMemory = take(text);
        node->numberOfProcessors = (uint32_t)take(text);
        node->processors = take_array(text, node->numberOfProcessors, sizeof(uint32_t));
        node->numberOfDistances = numa.numberOfNodes;
        node->distances = take_array(text, node->numberOfDistances, sizeof(uint32_t));
        is_whole = node->processors && node->distances;
    }
    return is_whole;
}

int topology_init(void)
{
    static int status = -EFAULT;
    char *text = info.osname ? NULL : ask_eaves(LIKWID_TOPOLOGY);
    if (text) {
        read_info(&text);
        status = read_topology(&text) && read_numa(&text) ? 0 : -ENOMEM;
    }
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
    return &info;
}

CpuTopology_t get_cpuTopology(void)
{
    return &topology;
}

NumaTopology_t get_numaTopology(void)
{
    return &numa;
}
