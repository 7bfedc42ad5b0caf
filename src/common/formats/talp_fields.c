#include "formats/talp_fields.h"

#define COLUMN(key, label, value, decimals)    \
    {                                          \
        key, key, label, NULL, value, decimals \
    }
#define NO_COLUMN(key, label, value)     \
    {                                    \
        key, NULL, label, NULL, value, 0 \
    }
/* What DLB added after 3.7 is only in JSON, because CSV files are appended to. */
#define NEWER(key, value) NO_COLUMN(key, NULL, value)
#define EFFICIENCY(key, label, index) COLUMN(key, label, metrics->efficiencies[index], 2)
#define NORMALIZED(level) \
    "MPI time normalized at " level " level of\n    the process with the max non-MPI time:"

/* The format has only 0 for what is not measured. */
struct talp_fields talp_application_fields(const struct talp_metrics *metrics)
{
    const struct process_times *times = &metrics->times;
    return (struct talp_fields){{
        NEWER("numCpus", metrics->occupied_cpus),
        {"numOmpThreads", "numCpus", "Number of CPUs:", .number = metrics->cpus},
        COLUMN("numMpiRanks", "Number of MPI processes:", metrics->ranks, 0),
        COLUMN("numNodes", "Number of nodes:", metrics->nodes, 0),
        COLUMN("avgCpus", "Average CPUs:", metrics->average_cpus, 1),
        NO_COLUMN("numGpus", "Number of GPUs:", metrics->devices.count),
        COLUMN("cycles", "Cycles:", times->cycles, 0),
        COLUMN("instructions", "Instructions:", times->instructions, 0),
        COLUMN("numMeasurements", "Number of measurements:", metrics->measurements, 0),
        COLUMN("numMpiCalls", "Number of MPI calls:", times->calls[SITE_MPI], 0),
        COLUMN("numOmpParallels", "Number of OpenMP parallel regions:", times->calls[SITE_PARALLEL],
               0),
        COLUMN("numOmpTasks", "Number of OpenMP explicit tasks:", times->calls[SITE_TASK], 0),
        COLUMN("numGpuRuntimeCalls", "Number of GPU runtime calls:", times->calls[SITE_GPU], 0),
        COLUMN("elapsedTime", "Elapsed Time (ns):", times->elapsed, 0),
        COLUMN("usefulTime", "Useful Time (ns):", times->useful, 0),
        COLUMN("mpiTime", "MPI Time (ns):", times->mpi, 0),
        NEWER("mpiWorkerIdleTime", times->idle_during_mpi),
        COLUMN("ompLoadImbalanceTime", "OpenMP Load Imbalance Time (ns):", times->imbalance, 0),
        COLUMN("ompSchedulingTime", "OpenMP Scheduling Time (ns):", times->scheduling, 0),
        COLUMN("ompSerializationTime", "OpenMP Serialization Time (ns):", times->serial, 0),
        COLUMN("gpuRuntimeTime", "GPU Runtime Time (ns):", times->gpu, 0),
        COLUMN("minMpiNormdProc", NORMALIZED("process"), metrics->least_mpi_by_process, 0),
        COLUMN("minMpiNormdNode", NORMALIZED("node"), metrics->least_mpi_by_node, 0),
        NO_COLUMN("gpuUsefulTime", "Device useful time:", metrics->devices.computing),
        NO_COLUMN("gpuCommunicationTime", "Device communication time:", metrics->devices.copying),
        NO_COLUMN("maxGpuUsefulTime", "Device max useful time:", metrics->devices.most_computing),
        NO_COLUMN("maxGpuActiveTime", "Device max active time:", metrics->devices.most_active),
        EFFICIENCY("parallelEfficiency", "--- Host metrics ---\nParallel efficiency:", 0),
        EFFICIENCY("mpiParallelEfficiency", "MPI Parallel efficiency:", 1),
        EFFICIENCY("mpiCommunicationEfficiency", "  - MPI Communication efficiency:", 2),
        EFFICIENCY("mpiLoadBalance", "  - MPI Load Balance:", 3),
        EFFICIENCY("mpiLoadBalanceIn", "      - MPI Load Balance in:", 4),
        EFFICIENCY("mpiLoadBalanceOut", "      - MPI Load Balance out:", 5),
        EFFICIENCY("ompParallelEfficiency", "OpenMP Parallel efficiency:", 6),
        EFFICIENCY("ompLoadBalance", "  - OpenMP Load Balance:", 7),
        EFFICIENCY("ompSchedulingEfficiency", "  - OpenMP Scheduling efficiency:", 8),
        EFFICIENCY("ompSerializationEfficiency", "  - OpenMP Serialization efficiency:", 9),
        EFFICIENCY("deviceOffloadEfficiency", "Device Offload efficiency:", 10),
        EFFICIENCY("gpuParallelEfficiency",
                   "--- Device metrics ---\nDevice Parallel efficiency:", 11),
        EFFICIENCY("gpuLoadBalance", "  - Device Load Balance:", 12),
        EFFICIENCY("gpuCommunicationEfficiency", "  - Device Communication efficiency:", 13),
        EFFICIENCY("gpuOrchestrationEfficiency", "  - Device Orchestration efficiency:", 14),
    }};
}

#define NUMBER(key, heading, value)        \
    {                                      \
        key, heading, NULL, NULL, value, 0 \
    }

struct talp_fields talp_process_fields(const struct talp_process *process,
                                       const struct talp_sample *sample)
{
    const struct process_times *times = &sample->times;
    struct talp_devices devices = talp_devices_of(sample, 1);
    return (struct talp_fields){{
        NUMBER("rank", "Rank", process->rank),
        NUMBER("pid", "PID", process->pid),
        NUMBER("nodeId", "NodeId", process->node),
        {"hostname", "Hostname", .text = process->host},
        {"cpuset", "CpuSet", .text = process->cpuset},
        NEWER("numCpus", talp_occupied_cpus(process, (int64_t)times->threads)),
        NUMBER("numOmpThreads", "NumCpus", times->threads),
        {"avgCpus", "AvgCpus", .number = process->cpus, .decimals = 1},
        NUMBER("cycles", "Cycles", times->cycles),
        NUMBER("instructions", "Instructions", times->instructions),
        NUMBER("numMeasurements", "NumMeasurements", sample->measurements),
        NUMBER("numResets", "NumResets", sample->resets),
        NUMBER("numMpiCalls", "NumMpiCalls", times->calls[SITE_MPI]),
        NUMBER("numOmpParallels", "NumOmpParallels", times->calls[SITE_PARALLEL]),
        NUMBER("numOmpTasks", "NumOmpTasks", times->calls[SITE_TASK]),
        NUMBER("numGpuRuntimeCalls", "NumGpuCalls", times->calls[SITE_GPU]),
        NUMBER("elapsedTime", "ElapsedTime", times->elapsed),
        NUMBER("usefulTime", "UsefulTime", times->useful),
        NUMBER("mpiTime", "MPITime", times->mpi),
        NEWER("mpiWorkerIdleTime", times->idle_during_mpi),
        NUMBER("ompLoadImbalanceTime", "OMPLoadImbalance", times->imbalance),
        NUMBER("ompSchedulingTime", "OMPSchedulingTime", times->scheduling),
        NUMBER("ompSerializationTime", "OMPSerializationTime", times->serial),
        NUMBER("gpuRuntimeTime", "GPURuntimeTime", times->gpu),
        NUMBER("gpuUsefulTime", "GPUUsefulTime", devices.computing),
        NUMBER("gpuCommunicationTime", "GPUCommunicationTime", devices.copying),
    }};
}

void talp_print_number(FILE *stream, long double number, int decimals)
{
    unsigned scale = decimals == 2 ? 100 : decimals ? 10 : 1;
    uint64_t scaled = (uint64_t)(CLAMP(number * scale, 0, 0x1p63L) + 0.5L);
    fprintf(stream, "%lu", scaled / scale);
    if (decimals)
        fprintf(stream, ".%0*lu", decimals, scaled % scale);
}

void talp_print_timestamp(FILE *stream, time_t timestamp)
{
    char text[32];
    struct tm parts;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", localtime_r(&timestamp, &parts));
    fputs(text, stream);
}
