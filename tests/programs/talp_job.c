/* talp_job [forever|no_finalize]: a program written for TALP, with MPI, OpenMP or both. */
#include <dlb.h>
#include <dlb_talp.h>
#include <stdio.h>
#include <string.h>

#include "clocks.h"

#ifdef WITH_MPI
#include <mpi.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

static int rank;

static __attribute__((noinline)) double crunch(void)
{
    int thread = 0;
#ifdef _OPENMP
    thread = omp_get_thread_num();
#endif
    double began = now();
    BURN(0.02 * (1 + 2 * rank) * (1 + thread));
    return now() - began;
}

static void step(dlb_monitor_t *region, double *useful, double *elapsed)
{
    double began = now(), worked = 0;
    DLB_MonitoringRegionStart(region);
#pragma omp parallel reduction(+ : worked)
    worked += crunch();
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    DLB_MonitoringRegionStop(region);
    *useful += worked;
    *elapsed += now() - began;
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
#ifdef WITH_MPI
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
#pragma omp parallel
    crunch();
    dlb_monitor_t *region = DLB_MonitoringRegionRegister("step");
    DLB_MonitoringRegionRegister("never started");
    if (rank == 0) {
        DLB_MonitoringRegionStart(DLB_MonitoringRegionRegister("rank \"0\" only\xff"));
        crunch();
        DLB_MonitoringRegionStop(DLB_LAST_OPEN_REGION);
    }
    double useful = 0, elapsed = 0;
    for (int i = 0; i < (strcmp(mode, "forever") ? 5 : 2000); i++) {
        step(region, &useful, &elapsed);
        if (i == 4 && !strcmp(mode, "forever"))
            fclose(fopen("ready", "w"));
    }
    dlb_pop_metrics_t all = {0};
    dlb_node_metrics_t node = {0};
    DLB_TALP_CollectPOPMetrics(region, &all);
    DLB_TALP_CollectPOPNodeMetrics(region, &node);
    printf("{\"useful\": %f, \"elapsed\": %f, \"cpus\": %d, \"parallel\": %f, \"balance\": %f, "
           "\"on_node\": %d, \"node_balance\": %f}\n",
           useful, elapsed, all.num_cpus, all.parallel_efficiency, all.mpi_load_balance,
           node.processes_per_node, node.load_balance);
    fflush(stdout);
#ifdef WITH_MPI
    if (!strcmp(mode, "no_finalize"))
        return MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return 0;
}
