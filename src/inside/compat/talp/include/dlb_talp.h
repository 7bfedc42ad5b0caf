/* TALP's interface with the layouts of DLB 3.7, served by eaves. Times are nanoseconds. The members
 * for GPUs and counters are 0 without any. Every function is safe from any thread. */
#ifndef DLB_TALP_H
#define DLB_TALP_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "dlb_errors.h"
#include "dlb_types.h"

#define DLB_GLOBAL_REGION_NAME "Global"
#define DLB_MONITOR_NAME_MAX 128

#define DLB_GLOBAL_REGION NULL /* as a handle or as a name */
#define DLB_MPI_REGION DLB_GLOBAL_REGION
#define DLB_IMPLICIT_REGION DLB_GLOBAL_REGION
#define DLB_LAST_OPEN_REGION ((dlb_monitor_t *)1)

/* One process in one region, as of its last stop or update. */
typedef struct dlb_monitor_t {
    const char *name;
    int num_cpus;
    float avg_cpus;
    int64_t cycles, instructions;
    int num_measurements, num_resets;
    int64_t num_mpi_calls, num_omp_parallels, num_omp_tasks, num_gpu_runtime_calls;
    int64_t start_time, stop_time;
    int64_t elapsed_time, useful_time, mpi_time;
    int64_t omp_load_imbalance_time, omp_scheduling_time, omp_serialization_time;
    int64_t gpu_runtime_time, gpu_useful_time, gpu_communication_time, gpu_inactive_time;
    void *_data;
} dlb_monitor_t;

typedef struct dlb_pop_metrics_t {
    char name[DLB_MONITOR_NAME_MAX];
    int num_cpus, num_mpi_ranks, num_nodes;
    float avg_cpus;
    int num_gpus;
    double cycles, instructions;
    int64_t num_measurements, num_mpi_calls, num_omp_parallels, num_omp_tasks;
    int64_t num_gpu_runtime_calls;
    int64_t elapsed_time, useful_time, mpi_time;
    int64_t omp_load_imbalance_time, omp_scheduling_time, omp_serialization_time, gpu_runtime_time;
    double min_mpi_normd_proc, min_mpi_normd_node;
    int64_t gpu_useful_time, gpu_communication_time, gpu_inactive_time;
    int64_t max_gpu_useful_time, max_gpu_active_time;
    float parallel_efficiency;
    float mpi_parallel_efficiency, mpi_communication_efficiency;
    float mpi_load_balance, mpi_load_balance_in, mpi_load_balance_out;
    float omp_parallel_efficiency, omp_load_balance;
    float omp_scheduling_efficiency, omp_serialization_efficiency;
    float device_offload_efficiency;
    float gpu_parallel_efficiency, gpu_load_balance;
    float gpu_communication_efficiency, gpu_orchestration_efficiency;
} dlb_pop_metrics_t;

typedef struct dlb_node_metrics_t {
    char name[DLB_MONITOR_NAME_MAX];
    int node_id, processes_per_node;
    int64_t total_useful_time, total_mpi_time, max_useful_time, max_mpi_time;
    float parallel_efficiency, communication_efficiency, load_balance;
} dlb_node_metrics_t;

typedef struct dlb_node_times_t {
    pid_t pid;
    int64_t mpi_time, useful_time;
} dlb_node_times_t;

#ifdef __cplusplus
extern "C" {
#endif

/* While TALP is off or not yet started, these return null or DLB_ERR_NOTALP. */
dlb_monitor_t *DLB_MonitoringRegionRegister(const char *name);
dlb_monitor_t *DLB_MonitoringRegionGetGlobal(void);
int DLB_MonitoringRegionStart(dlb_monitor_t *region);
int DLB_MonitoringRegionStop(dlb_monitor_t *region);
int DLB_MonitoringRegionReset(dlb_monitor_t *region);
int DLB_MonitoringRegionReport(const dlb_monitor_t *region);
int DLB_MonitoringRegionsUpdate(void);

/* Collective over the world, and over the node. */
int DLB_TALP_CollectPOPMetrics(dlb_monitor_t *region, dlb_pop_metrics_t *metrics);
int DLB_TALP_CollectPOPNodeMetrics(dlb_monitor_t *region, dlb_node_metrics_t *metrics);

/* Older names. */
dlb_monitor_t *DLB_MonitoringRegionGetImplicit(void);
const dlb_monitor_t *DLB_MonitoringRegionGetMPIRegion(void);
int DLB_TALP_CollectNodeMetrics(dlb_monitor_t *region, dlb_node_metrics_t *metrics);

/* Reading this user's other processes on the node, which need --talp-external-profiler. A null
 * name means Global. DLB_TALP_GetTimes gives seconds, and takes pid 0 for the caller. */
int DLB_TALP_Attach(void);
int DLB_TALP_Detach(void);
int DLB_TALP_GetNumCPUs(int *cpus);
int DLB_TALP_GetPidList(int *pids, int *count, int capacity);
int DLB_TALP_GetTimes(int pid, double *mpi_time, double *useful_time);
int DLB_TALP_GetNodeTimes(const char *name, dlb_node_times_t *times, int *count, int capacity);
int DLB_TALP_QueryPOPNodeMetrics(const char *name, dlb_node_metrics_t *metrics);

#ifdef __cplusplus
}
#endif

#endif
