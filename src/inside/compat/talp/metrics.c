/* The DLB_TALP_Collect calls, which give the program its efficiencies while it runs. */
#include <stdlib.h>
#include <string.h>

#include "compat/talp/functions.h"
#include "compat/talp/talp.h"

static void fill_metrics(const struct talp_metrics *found, dlb_pop_metrics_t *metrics)
{
    const struct process_times *times = &found->times;
    *metrics = (dlb_pop_metrics_t){
        .num_cpus = (int)found->cpus,
        .num_mpi_ranks = (int)found->ranks,
        .num_nodes = (int)found->nodes,
        .avg_cpus = (float)found->average_cpus,
        .cycles = (double)times->cycles,
        .instructions = (double)times->instructions,
        .num_measurements = found->measurements,
        .num_mpi_calls = (int64_t)times->calls[SITE_MPI],
        .num_omp_parallels = (int64_t)times->calls[SITE_PARALLEL],
        .num_omp_tasks = (int64_t)times->calls[SITE_TASK],
        .elapsed_time = (int64_t)times->elapsed,
        .useful_time = (int64_t)times->useful,
        .mpi_time = (int64_t)times->mpi,
        .omp_load_imbalance_time = (int64_t)times->imbalance,
        .omp_scheduling_time = (int64_t)times->scheduling,
        .omp_serialization_time = (int64_t)times->serial,
        .min_mpi_normd_proc = found->least_mpi_by_process,
        .min_mpi_normd_node = found->least_mpi_by_node,
        .num_gpus = (int)found->devices.count,
        .num_gpu_runtime_calls = (int64_t)times->calls[SITE_GPU],
        .gpu_runtime_time = (int64_t)times->gpu,
        .gpu_useful_time = (int64_t)found->devices.computing,
        .gpu_communication_time = (int64_t)found->devices.copying,
        .max_gpu_useful_time = (int64_t)found->devices.most_computing,
        .max_gpu_active_time = (int64_t)found->devices.most_active,
    };
    snprintf(metrics->name, sizeof metrics->name, "%s", found->region);
    for (size_t i = 0; i < TALP_EFFICIENCIES; i++)
        memcpy((char *)metrics + offsetof(dlb_pop_metrics_t, parallel_efficiency) +
                   i * sizeof(float),
               &(float){(float)found->efficiencies[i]}, sizeof(float));
}

struct request {
    struct monitor *monitor;
    void *metrics;
};

static int collect_world(void *argument)
{
    const struct request *request = argument;
    struct talp_profile profile = {.options = talp.options.model};
    struct talp_sample own = monitor_collect(request->monitor);
    own.region = request->monitor->name;
    void *all = world_exchange(own, &profile);
    struct talp_metrics found =
        talp_metrics_of(&profile, profile.samples.items, profile.samples.count);
    fill_metrics(&found, request->metrics);
    talp_profile_free(&profile);
    free(all);
    return DLB_SUCCESS;
}

static float ratio(double part, double whole)
{
    return whole > 0 ? (float)(part / whole) : 0;
}

void node_metrics_of(const char *name, const dlb_node_times_t *times, size_t count,
                     dlb_node_metrics_t *metrics)
{
    *metrics = (dlb_node_metrics_t){.node_id = talp.self.node};
    snprintf(metrics->name, sizeof metrics->name, "%s", name);
    for (const dlb_node_times_t *one = times; one < times + count; one++) {
        metrics->processes_per_node += one->useful_time || one->mpi_time;
        metrics->total_useful_time += one->useful_time;
        metrics->total_mpi_time += one->mpi_time;
        metrics->max_useful_time = MAX(metrics->max_useful_time, one->useful_time);
        metrics->max_mpi_time = MAX(metrics->max_mpi_time, one->mpi_time);
    }
    double useful = (double)metrics->total_useful_time,
           total = useful + (double)metrics->total_mpi_time;
    double if_all_were_busiest = (double)metrics->max_useful_time * metrics->processes_per_node;
    metrics->parallel_efficiency = ratio(useful, total);
    metrics->communication_efficiency = ratio(if_all_were_busiest, total);
    metrics->load_balance = ratio(useful, if_all_were_busiest);
}

static int collect_node(void *argument)
{
    const struct request *request = argument;
    struct process_times times = monitor_collect(request->monitor).times;
    size_t count;
    dlb_node_times_t *all = world_exchange_on_node(
        (dlb_node_times_t){talp.self.pid, (int64_t)times.mpi, (int64_t)times.useful}, &count);
    if (!all)
        return query_own_node(request->monitor->name, request->metrics);
    node_metrics_of(request->monitor->name, all, count, request->metrics);
    free(all);
    return DLB_SUCCESS;
}

static int collect(int (*work)(void *), dlb_monitor_t *region, void *metrics)
{
    if (!talp_is_running())
        return DLB_ERR_NOTALP;
    struct request request = {monitor_of(region), metrics};
    return request.monitor && metrics ? talp_guarded(work, &request) : DLB_ERR_NOENT;
}

int DLB_TALP_CollectPOPMetrics(dlb_monitor_t *region, dlb_pop_metrics_t *metrics)
{
    return collect(collect_world, region, metrics);
}

int DLB_TALP_CollectPOPNodeMetrics(dlb_monitor_t *region, dlb_node_metrics_t *metrics)
{
    return talp_is_running() && !talp.options.barrier ? DLB_ERR_NOCOMP
                                                      : collect(collect_node, region, metrics);
}

int DLB_TALP_CollectNodeMetrics(dlb_monitor_t *region, dlb_node_metrics_t *metrics)
{
    return DLB_TALP_CollectPOPNodeMetrics(region, metrics);
}
