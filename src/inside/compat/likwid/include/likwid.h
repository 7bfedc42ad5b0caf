/* LIKWID's library, served by eaves, with the layouts of LIKWID 5.5. Text and structs belong to the
 * library unless noted. An int that is a status is 0, or a negative error number. A value that is
 * n/a is NAN. The timers, pinning, and reading counters and their results are safe from any thread;
 * the rest is for one thread at a time. */
#ifndef LIKWID_H
#define LIKWID_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "likwid-marker.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LIKWID_VERSION "5.5.1"
int likwid_getMajorVersion(void);
int likwid_getMinorVersion(void);
int likwid_getBugfixVersion(void);
int likwid_getNvidiaSupport(void);
int likwid_getRocmSupport(void);
int likwid_getSysFeaturesSupport(void);
int likwid_getMaxSupportedThreads(void);
int likwid_getMaxSupportedSockets(void);

/* The configuration. The mode and the verbosity are kept, and change nothing. */

#define DEBUGLEV_ONLY_ERROR 0
#define DEBUGLEV_INFO 1
#define DEBUGLEV_DETAIL 2
#define DEBUGLEV_DEVELOP 3
extern int perfmon_verbosity;
void perfmon_setVerbosity(int level);

typedef enum { ACCESSMODE_PERF = -1, ACCESSMODE_DIRECT, ACCESSMODE_DAEMON } AccessMode;

typedef struct {
    char *configFileName, *topologyCfgFileName, *daemonPath; /* null */
    char *groupPath;                                         /* null until it is set */
    AccessMode daemonMode;
    int maxNumThreads, maxNumNodes;
} Likwid_Configuration, *Configuration_t;

int init_configuration(void);
int destroy_configuration(void);
Configuration_t get_configuration(void);
/* perfmon_addEventSet looks for PATH/SHORT_NAME/GROUP.txt first. */
int config_setGroupPath(const char *path);

/* The topology. It is read once, and stays. */

/* `turbo`, `support...` and `perf_...` are 0. */
typedef struct {
    uint32_t family, model, stepping, vendor, part;
    uint64_t clock;
    int turbo;
    const char *osname, *name, *short_name, *features;
    int isIntel;
    char architecture[20];
    int supportUncore, supportClientmem;
    uint64_t featureFlags;
    uint32_t perf_version, perf_num_ctr, perf_width_ctr, perf_num_fixed_ctr;
} CpuInfo, *CpuInfo_t;

typedef struct {
    uint32_t threadId, coreId, packageId, apicId, dieId, inCpuSet;
} HWThread;

typedef enum { NOCACHE, DATACACHE, INSTRUCTIONCACHE, UNIFIEDCACHE, ITLB, DTLB } CacheType;

typedef struct {
    uint32_t level, type, associativity, sets, lineSize, size, threads, inclusive;
} CacheLevel;

typedef struct {
    uint32_t numHWThreads, activeHWThreads, numSockets, numDies, numCoresPerSocket,
        numThreadsPerCore, numCacheLevels;
    HWThread *threadPool;
    CacheLevel *cacheLevels;
    void *topologyTree; /* null */
} CpuTopology, *CpuTopology_t;

typedef struct {
    uint32_t id;
    uint64_t totalMemory, freeMemory; /* KiB */
    uint32_t numberOfProcessors, *processors;
    uint32_t numberOfDistances, *distances;
} NumaNode;

typedef struct {
    uint32_t numberOfNodes;
    NumaNode *nodes;
} NumaTopology, *NumaTopology_t;

extern CpuInfo cpuid_info;
extern CpuTopology cpuid_topology;
extern NumaTopology numa_info;

int topology_init(void);
int numa_init(void);
void topology_finalize(void);
void numa_finalize(void);
CpuInfo_t get_cpuInfo(void);
CpuTopology_t get_cpuTopology(void);
NumaTopology_t get_numaTopology(void);

int likwid_getNumberOfNodes(void);
void print_supportedCPUs(void);

/* Domains have the CPUs that the process could use when the topology was read. */
typedef struct {
    char *tag; /* "N", "S0", "D0", "C0", "M0" and so on */
    uint32_t numberOfProcessors, numberOfCores;
    int *processorList;
} AffinityDomain;

/* For programs of the time when a tag was a bstring. */
#ifndef bdata
#define bdata(tag) (tag)
#endif

typedef struct {
    uint32_t numberOfSocketDomains, numberOfNumaDomains, numberOfProcessorsPerSocket,
        numberOfCacheDomains, numberOfCoresPerCache, numberOfProcessorsPerCache;
    uint32_t numberOfCudaDomains, numberOfRocmDomains; /* 0 */
    uint32_t numberOfAffinityDomains;
    AffinityDomain *domains;
} AffinityDomains, *AffinityDomains_t;

int affinity_init(void);
void affinity_finalize(void);
AffinityDomains_t get_affinityDomains(void);

/* Each returns how many it filled in. */
int cpustr_to_cpulist(const char *text, int *cpus, int room);
int nodestr_to_nodelist(const char *text, int *nodes, int room);
int sockstr_to_socklist(const char *text, int *sockets, int room);

/* Binding the calling thread, and its memory. */

void affinity_pinProcess(int cpu);
void affinity_pinProcesses(int count, const int *cpus);
void affinity_pinThread(int cpu);
int affinity_processGetProcessorId(void);
int affinity_threadGetProcessorId(void);
void numa_setInterleaved(const int *cpus, int count);
void numa_setMembind(const int *cpus, int count);
void numa_membind(void *start, size_t size, int node);

/* Timers */

typedef union {
    uint64_t int64;
    struct {
        uint32_t lo, hi;
    } int32;
} TscCounter;

typedef struct {
    TscCounter start, stop;
} TimerData;

void timer_init(void);
void timer_finalize(void);
void timer_reset(TimerData *timer);
void timer_start(TimerData *timer);
void timer_stop(TimerData *timer);
double timer_print(const TimerData *timer); /* seconds */
uint64_t timer_printCycles(const TimerData *timer);
int timer_sleep(unsigned long microseconds);

/* In Hz, and the ticks that an empty interval takes. 0 before timer_init or perfmon_init. */
uint64_t timer_getCpuClock(void);
uint64_t timer_getCycleClock(void);
uint64_t timer_getBaseline(void);
/* 0 if the kernel does not tell. */
uint64_t timer_getCpuClockCurrent(int cpu);

/* Counters. A `thread` is a position in the list that perfmon_init got, and a negative `group` is
 * the active one. */

int perfmon_init(int threads, const int *cpus);
void perfmon_finalize(void);
int perfmon_getNumberOfThreads(void);

/* A group's name or file, or a list of events. Returns the new group. */
int perfmon_addEventSet(const char *request);
int perfmon_setupCounters(int group);
int perfmon_startCounters(void);
int perfmon_stopCounters(void);
int perfmon_switchActiveGroup(int group); /* and starts it */
int perfmon_readCounters(void);
int perfmon_readCountersCpu(int cpu);
int perfmon_readGroupCounters(int group);
int perfmon_readGroupThreadCounters(int group, int thread);

/* Over all of the group's intervals, or over the one that the last read or stop ended. */
double perfmon_getResult(int group, int event, int thread);
double perfmon_getLastResult(int group, int event, int thread);
double perfmon_getMetric(int group, int metric, int thread);
double perfmon_getLastMetric(int group, int metric, int thread);
double perfmon_getTimeOfGroup(int group);
double perfmon_getLastTimeOfGroup(int group);

/* All that this machine has. Returns how many; give them back with perfmon_returnGroups. */
int perfmon_getGroups(char ***names, char ***summaries, char ***helps);
void perfmon_returnGroups(int count, char **names, char **summaries, char **helps);

/* Those that the markers measure, and then those that were added, counted from 0. */
int perfmon_getNumberOfGroups(void);
int perfmon_getIdOfActiveGroup(void);
int perfmon_getNumberOfEvents(int group);
int perfmon_getNumberOfMetrics(int group);
char *perfmon_getGroupName(int group);
char *perfmon_getGroupInfoShort(int group);
char *perfmon_getGroupInfoLong(int group);
char *perfmon_getEventName(int group, int event);
char *perfmon_getCounterName(int group, int event);
char *perfmon_getMetricName(int group, int metric);

typedef struct {
    int devid, numaNode; /* the latter is -1 */
    const char *name, *short_name;
    uint64_t mem;
    int ccapMajor, ccapMinor, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int sharedMemPerBlock, totalConstantMemory, simdWidth, memPitch, regsPerBlock, clockRatekHz;
    int textureAlign, surfaceAlign, l2Size, memClockRatekHz, pciBus, pciDev, pciDom, maxBlockRegs;
    int numMultiProcs, maxThreadPerMultiProc, memBusWidth, unifiedAddrSpace, ecc, asyncEngines;
    int mapHostMem, integrated;
} GpuDevice;

typedef struct {
    int numDevices;
    GpuDevice *devices;
} GpuTopology, *GpuTopology_t;

/* Without an NVIDIA GPU, the two inits fail. */
int topology_gpu_init(void);
void topology_gpu_finalize(void);
GpuTopology_t get_gpuTopology(void);
int nvmon_init(int count, const int *gpus);
void nvmon_finalize(void);
int nvmon_getNumberOfGPUs(void);
int nvmon_getGroups(int gpu, char ***names, char ***summaries, char ***helps);
int nvmon_returnGroups(int count, char **names, char **summaries, char **helps);

/* Returns the number of regions, or a negative error number. What is n/a is NAN. */
int perfmon_readMarkerFile(const char *path);
void perfmon_destroyMarkerResults(void);
int perfmon_getNumberOfRegions(void);
char *perfmon_getTagOfRegion(int region);
int perfmon_getGroupOfRegion(int region);
int perfmon_getThreadsOfRegion(int region);
int perfmon_getCpulistOfRegion(int region, int count, int *cpus);
int perfmon_getEventsOfRegion(int region);
int perfmon_getMetricsOfRegion(int region);
double perfmon_getTimeOfRegion(int region, int thread);
int perfmon_getCountOfRegion(int region, int thread);
double perfmon_getResultOfRegionThread(int region, int event, int thread);
double perfmon_getMetricOfRegionThread(int region, int metric, int thread);

/* The kernel's frequencies, in kHz. Where it has none, the first two give 0, the others -1, and the
 * texts NULL. The caller frees texts. */
int freq_init(void);
void freq_finalize(void);
uint64_t freq_getCpuClockBase(int cpu);
uint64_t freq_getCpuClockCurrent(int cpu);
uint64_t freq_getCpuClockMax(int cpu);
uint64_t freq_getCpuClockMin(int cpu);
uint64_t freq_getConfCpuClockMax(int cpu);
uint64_t freq_getConfCpuClockMin(int cpu);
char *freq_getGovernor(int cpu);
char *freq_getAvailFreq(int cpu);
char *freq_getAvailGovs(int cpu);

/* The rest needs root or the CPU's registers. It fails as it does where LIKWID has no access. */

uint64_t freq_setCpuClockMax(int cpu, uint64_t frequency);
uint64_t freq_setCpuClockMin(int cpu, uint64_t frequency);
int freq_setGovernor(int cpu, const char *governor);
int freq_getTurbo(int cpu);
int freq_setTurbo(int cpu, int is_on);
uint64_t freq_getUncoreFreqMin(int socket);
uint64_t freq_getUncoreFreqMax(int socket);
uint64_t freq_getUncoreFreqCur(int socket);
int freq_setUncoreFreqMin(int socket, uint64_t frequency);
int freq_setUncoreFreqMax(int socket, uint64_t frequency);

void HPMmode(int mode);
int HPMinit(void);
int HPMaddThread(uint32_t cpu);
void HPMfinalize(void);

#define NUM_POWER_DOMAINS 5
#define POWER_DOMAIN_SUPPORT_STATUS (1ULL << 0)
#define POWER_DOMAIN_SUPPORT_LIMIT (1ULL << 1)
#define POWER_DOMAIN_SUPPORT_POLICY (1ULL << 2)
#define POWER_DOMAIN_SUPPORT_PERF (1ULL << 3)
#define POWER_DOMAIN_SUPPORT_INFO (1ULL << 4)

typedef enum { PKG, PP0, PP1, DRAM, PLATFORM } PowerType;

typedef struct {
    int numSteps;
    double *steps;
} TurboBoost;

typedef struct {
    PowerType type;
    uint32_t supportFlags;
    double energyUnit, tdp, minPower, maxPower, maxTimeWindow;
} PowerDomain;

typedef struct {
    double baseFrequency, minFrequency;
    TurboBoost turbo;
    int hasRAPL;
    double powerUnit, timeUnit, uncoreMinFreq, uncoreMaxFreq;
    uint8_t perfBias;
    int statusRegWidth, numDomains;
    PowerDomain domains[NUM_POWER_DOMAINS];
} PowerInfo, *PowerInfo_t;

typedef struct {
    int domain;
    uint64_t before, after;
} PowerData, *PowerData_t;

extern const char *power_names[NUM_POWER_DOMAINS];
extern PowerInfo power_info;

int power_init(int cpu); /* whether there is RAPL */
void power_finalize(void);
PowerInfo_t get_powerInfo(void);
int power_read(int cpu, uint64_t address, uint64_t *value);
int power_start(PowerData_t data, int cpu, PowerType domain);
int power_stop(PowerData_t data, int cpu, PowerType domain);
double power_printEnergy(const PowerData *data);
double power_getEnergyUnit(int domain);
int power_limitGet(int cpu, PowerType domain, double *power, double *seconds);
int power_limitSet(int cpu, PowerType domain, double power, double seconds, int clamps);
int power_limitState(int cpu, PowerType domain);

void thermal_init(int cpu);
int thermal_read(int cpu, uint32_t *degrees);
int thermal_tread(int descriptor, int cpu, uint32_t *degrees);

typedef enum {
    FEAT_HW_PREFETCHER,
    FEAT_CL_PREFETCHER,
    FEAT_DCU_PREFETCHER,
    FEAT_IP_PREFETCHER,
    FEAT_FAST_STRINGS,
    FEAT_THERMAL_CONTROL,
    FEAT_PERF_MON,
    FEAT_FERR_MULTIPLEX,
    FEAT_BRANCH_TRACE_STORAGE,
    FEAT_XTPR_MESSAGE,
    FEAT_PEBS,
    FEAT_SPEEDSTEP,
    FEAT_MONITOR,
    FEAT_SPEEDSTEP_LOCK,
    FEAT_CPUID_MAX_VAL,
    FEAT_XD_BIT,
    FEAT_DYN_ACCEL,
    FEAT_TURBO_MODE,
    FEAT_TM2,
    CPUFEATURES_MAX
} CpuFeature;

void cpuFeatures_init(void);
void cpuFeatures_print(int cpu);
char *cpuFeatures_name(CpuFeature feature);
int cpuFeatures_get(int cpu, CpuFeature feature);
int cpuFeatures_enable(int cpu, CpuFeature feature, int prints);
int cpuFeatures_disable(int cpu, CpuFeature feature, int prints);

/* These would take most of a node's memory, which no job's limit allows. They only say so. */
void memsweep_domain(int node);
void memsweep_threadGroup(const int *cpus, int count);

#ifdef __cplusplus
}
#endif

#endif
