/* TALP's layouts, return codes and rules for regions. Prints each check that fails. */
#include <dlb.h>
#include <dlb_talp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define MONITOR(member, offset) AT(dlb_monitor_t, member, offset)
#define POP(member, offset) AT(dlb_pop_metrics_t, member, offset)
#define NODE(member, offset) AT(dlb_node_metrics_t, member, offset)

/* clang-format off */
_Static_assert(sizeof(dlb_monitor_t) == 176 && sizeof(dlb_pop_metrics_t) == 384, "sizes");
_Static_assert(sizeof(dlb_node_metrics_t) == 184 && sizeof(dlb_node_times_t) == 24, "sizes");
MONITOR(num_cpus, 8); MONITOR(avg_cpus, 12); MONITOR(cycles, 16); MONITOR(num_measurements, 32);
MONITOR(num_mpi_calls, 40); MONITOR(start_time, 72); MONITOR(elapsed_time, 88);
MONITOR(omp_load_imbalance_time, 112); MONITOR(gpu_runtime_time, 136); MONITOR(_data, 168);
POP(num_cpus, 128); POP(avg_cpus, 140); POP(num_gpus, 144); POP(cycles, 152);
POP(num_measurements, 168); POP(elapsed_time, 208); POP(omp_load_imbalance_time, 232);
POP(min_mpi_normd_proc, 264); POP(gpu_useful_time, 280); POP(parallel_efficiency, 320);
POP(omp_parallel_efficiency, 344); POP(gpu_orchestration_efficiency, 376);
NODE(node_id, 128); NODE(total_useful_time, 136); NODE(parallel_efficiency, 168);
AT(dlb_node_times_t, mpi_time, 8); AT(dlb_node_times_t, useful_time, 16);
/* clang-format on */

#define CHECK(condition) (void)((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define REGISTER DLB_MonitoringRegionRegister
#define START DLB_MonitoringRegionStart
#define STOP DLB_MonitoringRegionStop

static void before_the_start(void)
{
    double mpi, useful;
    int count, major, minor, patch;
    CHECK(!REGISTER("early") && !DLB_MonitoringRegionGetGlobal());
    CHECK(START(DLB_GLOBAL_REGION) == -16 && DLB_MonitoringRegionsUpdate() == -16);
    CHECK(DLB_Finalize() == 2 && DLB_TALP_Detach() == -5);
    CHECK(DLB_TALP_GetTimes(0, &mpi, &useful) == -16);
    CHECK(DLB_TALP_GetPidList(NULL, &count, 0) == -5);
    CHECK(DLB_TALP_QueryPOPNodeMetrics(NULL, &(dlb_node_metrics_t){0}) == -5);
    CHECK(!DLB_GetVersion(&major, &minor, &patch) && major == 3 && minor == 7 && patch == 0);
    CHECK(strstr(DLB_Strerror(DLB_ERR_NOTALP), "--talp") && DLB_Strerror(-99));
}

static void names(void)
{
    char long_name[200] = "";
    memset(long_name, 'n', 150);
    dlb_monitor_t *cut = REGISTER(long_name);
    long_name[140] = 'm';
    CHECK(REGISTER(long_name) == cut && strlen(cut->name) == 127);
    CHECK(REGISTER("Case") != REGISTER("case") && REGISTER("case")->avg_cpus >= 1);
    CHECK(REGISTER("gLoBaL") == DLB_MonitoringRegionGetGlobal() && !REGISTER("ALL"));
    CHECK(DLB_MonitoringRegionGetImplicit() == DLB_MonitoringRegionGetMPIRegion());
    CHECK(!strcmp(REGISTER(NULL)->name, "Anonymous Region 1"));
    CHECK(!strcmp(REGISTER("")->name, "Anonymous Region 2"));
    CHECK(START(REGISTER("deselected")) == 2);
}

static void visits(void)
{
    dlb_monitor_t *a = REGISTER("a"), *b = REGISTER("b");
    dlb_pop_metrics_t metrics = {0};
    CHECK(STOP(a) == 2 && START(a) == 0);
    CHECK(START(a) == 2 && START(b) == 0 && a->start_time && !a->stop_time);
    usleep(20000);
    CHECK(!DLB_MonitoringRegionsUpdate() && a->useful_time >= 19900000 && !a->elapsed_time);
    CHECK(STOP(a) == 0 && a->num_measurements == 1 && a->num_cpus == 1);
    CHECK(a->elapsed_time >= 19900000 && a->useful_time == a->elapsed_time &&
          a->stop_time > a->start_time);
    CHECK(START(a) == 0 && !DLB_TALP_CollectPOPMetrics(b, &metrics));
    CHECK(b->num_measurements == 1 && metrics.parallel_efficiency == 1 &&
          !strcmp(metrics.name, "b"));
    CHECK(STOP(DLB_LAST_OPEN_REGION) == 0 && b->num_measurements == 2 && !a->stop_time);
    CHECK(!DLB_MonitoringRegionReset(a) && STOP(a) == 2 && !strcmp(a->name, "a"));
    CHECK(a->num_resets == 1 && !a->num_measurements && !a->elapsed_time && a->avg_cpus == 0);
    CHECK(STOP(DLB_LAST_OPEN_REGION) == 0 &&
          DLB_MonitoringRegionGetGlobal()->num_measurements == 1);
    CHECK(STOP(DLB_LAST_OPEN_REGION) == -11 && START(DLB_GLOBAL_REGION) == 0);
    CHECK(!DLB_MonitoringRegionReport(b));
}

static void *on_a_plain_thread(void *region)
{
    CHECK(START(region) == 0);
    DLB_SetObserverRole(true);
    CHECK(STOP(region) == -8 && START(region) == -8 && DLB_MonitoringRegionsUpdate() == -8);
    return NULL;
}

static void threads(void)
{
    pthread_t thread;
    dlb_monitor_t *region = REGISTER("threaded");
    pthread_create(&thread, NULL, on_a_plain_thread, region);
    pthread_join(thread, NULL);
    usleep(10000);
    CHECK(STOP(region) == 0 && region->num_cpus == 1 &&
          region->useful_time == region->elapsed_time);
}

/* DLB_ARGS counts as it is at DLB_Init. */
static void once_more(void)
{
    char value[64];
    CHECK(!DLB_GetVariable("--talp", value) && !strcmp(value, "default"));
    CHECK(!DLB_GetVariable("--barrier", value) && !strcmp(value, "no"));
    CHECK(DLB_GetVariable("--nonsense", value) == DLB_ERR_NOENT);
    setenv("DLB_ARGS", "--talp=papi,omp --silent", 1);
    CHECK(DLB_Init(0, NULL, NULL) == 0 && REGISTER("again"));
    CHECK(!DLB_GetVariable("--talp", value) && !strcmp(value, "openmp:hwc"));
    CHECK(DLB_TALP_GetNodeTimes(DLB_GLOBAL_REGION, NULL, NULL, 0) == DLB_ERR_NOSHMEM);
    CHECK(DLB_Finalize() == 0);
    setenv("DLB_ARGS", "", 1);
    CHECK(DLB_Init(0, NULL, NULL) == 0 && !REGISTER("off") && DLB_Finalize() == 0);
    int status;
    if (!fork())
        _exit(DLB_Init(0, NULL, "--talp --silent") || START(REGISTER("in a child")));
    CHECK(wait(&status) > 0 && status == 0);
}

int main(void)
{
    double mpi, useful;
    before_the_start();
    CHECK(DLB_Init(0, NULL, "--talp --no-barrier --talp-region-select=exclude:deselected") == 0);
    CHECK(DLB_Init(0, NULL, NULL) == -3);
    names();
    visits();
    threads();
    CHECK(DLB_TALP_CollectPOPNodeMetrics(NULL, &(dlb_node_metrics_t){0}) == -12);
    CHECK(!DLB_TALP_GetTimes(0, &mpi, &useful) && mpi == 0 && useful > 0.029);
    CHECK(START(REGISTER("left open")) == 0);
    CHECK(DLB_Finalize() == 0 && !REGISTER("late"));
    once_more();
    puts("checked");
    return 0;
}
