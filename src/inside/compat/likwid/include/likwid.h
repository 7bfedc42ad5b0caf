/* The part of LIKWID's interface that eaves serves beside the markers: enough to list groups and to
 * read a marker file back. For one thread at a time. Text and structs belong to the library. */
#ifndef LIKWID_H
#define LIKWID_H

#include <stdint.h>

#include "likwid-marker.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { ACCESSMODE_PERF = -1, ACCESSMODE_DIRECT, ACCESSMODE_DAEMON } AccessMode;

typedef struct {
    char *configFileName, *topologyCfgFileName, *daemonPath, *groupPath; /* all null */
    AccessMode daemonMode;
    int maxNumThreads, maxNumNodes;
} Likwid_Configuration, *Configuration_t;

int init_configuration(void);
int destroy_configuration(void);
Configuration_t get_configuration(void);

/* `vendor`, `part`, `turbo`, `features` and all after `architecture` are left empty. */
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

int topology_init(void);
int numa_init(void);
void topology_finalize(void);
void numa_finalize(void);
CpuInfo_t get_cpuInfo(void);
CpuTopology_t get_cpuTopology(void);
NumaTopology_t get_numaTopology(void);

int perfmon_init(int threads, const int *cpus);
void perfmon_finalize(void);
void perfmon_setVerbosity(int level);
int perfmon_getNumberOfThreads(void);

/* All that this machine has. Returns how many; give them back with perfmon_returnGroups. */
int perfmon_getGroups(char ***names, char ***summaries, char ***helps);
void perfmon_returnGroups(int count, char **names, char **summaries, char **helps);

/* Those that the markers measure, counted from 0. */
int perfmon_getNumberOfGroups(void);
int perfmon_getIdOfActiveGroup(void);
int perfmon_getNumberOfEvents(int group);
int perfmon_getNumberOfMetrics(int group);
char *perfmon_getGroupName(int group);
char *perfmon_getGroupInfoShort(int group);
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

#ifdef __cplusplus
}
#endif

#endif
