#include "metrics/pop.h"

#include <math.h>

#include "base/macros.h"

void pop_add_job(struct pop_sums *sums, const struct pop_process *processes, size_t count,
                 double elapsed)
{
    double threads = 0, least_by_process = elapsed, least_by_node = elapsed;
    double node_threads = 0, node_mpi = 0;
    for (size_t i = 0; i < count; i++) {
        const struct pop_process *process = &processes[i];
        sums->useful += process->useful;
        sums->mpi += process->mpi;
        sums->gpu += process->gpu;
        sums->waiting += process->waiting;
        sums->imbalance += process->imbalance;
        sums->scheduling += process->scheduling;
        sums->serial += process->serial;
        sums->idle_during_mpi += process->idle_during_mpi;

        double mpi = process->mpi + process->idle_during_mpi;
        threads += process->threads;
        least_by_process = MIN(least_by_process, mpi / process->threads);
        node_threads += process->threads;
        node_mpi += mpi;
        if (i + 1 == count || processes[i + 1].node != process->node) {
            least_by_node = MIN(least_by_node, node_mpi / node_threads);
            node_threads = node_mpi = 0;
        }
    }
    sums->capacity += threads * elapsed;
    sums->least_mpi_by_process += threads * least_by_process;
    sums->least_mpi_by_node += threads * least_by_node;
}

void pop_add_devices(struct pop_sums *sums, const struct gpu_use *devices, size_t count,
                     double elapsed, double unit)
{
    double most_computing = 0, most_active = 0;
    for (size_t i = 0; i < count; i++) {
        double computing = unit * (double)devices[i].own[DEVICE_COMPUTING];
        sums->device_computing += computing;
        most_computing = MAX(most_computing, computing);
        most_active = MAX(most_active, unit * (double)devices[i].own[DEVICE_ACTIVE]);
    }
    sums->device_capacity += (double)count * elapsed;
    sums->most_computing += (double)count * most_computing;
    sums->most_active += (double)count * most_active;
}

/* Rounding alone can push a ratio past its bounds. */
static double ratio(double part, double whole)
{
    return whole > 0 ? CLAMP(part / whole, 0.0, 1.0) : NAN;
}

struct pop_efficiency pop_efficiency(const struct pop_sums *sums)
{
    double active = sums->useful + sums->waiting + sums->mpi + sums->gpu;
    double total = active + sums->imbalance + sums->scheduling + sums->serial;
    double mean = sums->capacity - sums->mpi - sums->idle_during_mpi;
    double busiest_process = sums->capacity - sums->least_mpi_by_process;
    double busiest_node = sums->capacity - sums->least_mpi_by_node;
    return (struct pop_efficiency){
        .parallel = ratio(sums->useful, total),
        .mpi_parallel = ratio(mean, sums->capacity),
        .mpi_communication = ratio(busiest_process, sums->capacity),
        .mpi_load_balance = ratio(mean, busiest_process),
        .mpi_load_balance_in = ratio(busiest_node, busiest_process),
        .mpi_load_balance_out = ratio(mean, busiest_node),
        .omp_parallel = ratio(active, total),
        .omp_load_balance = ratio(active + sums->serial, total - sums->scheduling),
        .omp_scheduling = ratio(total - sums->scheduling, total),
        .omp_serialization = ratio(active, active + sums->serial),
        .device_offload = ratio(total - sums->mpi - sums->gpu, total - sums->mpi),
        .gpu_parallel = ratio(sums->device_computing, sums->device_capacity),
        .gpu_load_balance = ratio(sums->device_computing, sums->most_computing),
        .gpu_communication = ratio(sums->most_computing, sums->most_active),
        .gpu_orchestration = ratio(sums->most_active, sums->device_capacity),
        .thread_waiting = ratio(sums->useful, sums->useful + sums->waiting),
        .mpi_serialization = NAN,
        .mpi_transfer = NAN,
    };
}

void pop_add_mpi_wait(struct pop_process *process, double wait)
{
    process->mpi += wait;
    process->serial += wait * (process->threads - 1);
    process->idle_during_mpi += wait * (process->threads - 1);
}

void pop_clear_unused(struct pop_efficiency *efficiency, bool has_mpi, bool has_openmp,
                      bool has_gpu)
{
    if (!has_gpu)
        efficiency->device_offload = efficiency->gpu_parallel = efficiency->gpu_load_balance =
            efficiency->gpu_communication = efficiency->gpu_orchestration = NAN;
    if (!has_mpi)
        efficiency->mpi_parallel = efficiency->mpi_communication = efficiency->mpi_load_balance =
            efficiency->mpi_load_balance_in = efficiency->mpi_load_balance_out = NAN;
    if (!has_openmp)
        efficiency->omp_parallel = efficiency->omp_load_balance = efficiency->omp_scheduling =
            efficiency->omp_serialization = NAN;
}
