/* TALP's regions, as the runtime's. */
#include <stdlib.h>
#include <string.h>

#include "compat/talp/talp.h"

/* Time in a component that was not asked for counts as useful. */
static struct process_times selected_times(struct process_times times)
{
    unsigned components = talp.options.components;
    if ((!(components & COMPONENT_OPENMP) || !talp.options.ompt) && times.threads) {
        uint64_t mpi = MIN(times.mpi - times.team_mpi, times.elapsed);
        uint64_t gpu = MIN(times.gpu - times.team_gpu, times.elapsed - mpi);
        times = (struct process_times){
            times.elapsed,
            1,
            times.elapsed - mpi - gpu,
            mpi,
            .gpu = gpu,
            .calls = {[SITE_MPI] = times.calls[SITE_MPI], [SITE_GPU] = times.calls[SITE_GPU]}};
    }
    if (!(components & COMPONENT_GPU)) {
        times.useful += times.gpu;
        times.gpu = times.calls[SITE_GPU] = 0;
    }
    if (!(components & COMPONENT_MPI) || !talp_uses_mpi()) {
        times.useful += times.mpi;
        times.mpi = times.idle_during_mpi = times.calls[SITE_MPI] = 0;
    }
    return times;
}

static struct region_reading read_monitor(const struct monitor *monitor)
{
    struct region_reading reading = talp.runtime->read(monitor->region);
    reading.times = selected_times(reading.times);
    /* TALP counts MPI_Init, after which Global opens. */
    reading.times.calls[SITE_MPI] += monitor == talp.global && talp.trigger == TRIGGER_MPI &&
                                     !monitor->public.num_resets && reading.times.threads &&
                                     talp.options.components & COMPONENT_MPI;
    return reading;
}

/* A device's news may come after the region has stopped, so this is repeated for each report. */
static void refresh_gpus(struct monitor *monitor)
{
    struct gpu_uses uses;
    if (!(talp.options.components & COMPONENT_GPU))
        return;
    talp.runtime->read_gpus(monitor->region, &uses);
    if (!uses.count || (!monitor->gpus && !(monitor->gpus = calloc(1, sizeof *monitor->gpus))))
        return;
    const struct gpu_uses *before = &monitor->gpus->at_reset;
    monitor->public.gpu_useful_time = monitor->public.gpu_communication_time = 0;
    for (struct gpu_use *use = uses.of; use < uses.of + uses.count; use++) {
        for (const struct gpu_use *old = before->of; old < before->of + before->count; old++) {
            for (int state = 0; old->identity == use->identity && state < DEVICE_STATE_COUNT;
                 state++) {
                use->own[state] -= old->own[state];
                use->first[state] -= old->first[state];
            }
        }
        monitor->public.gpu_useful_time += use->own[DEVICE_COMPUTING];
        monitor->public.gpu_communication_time +=
            MAX(use->own[DEVICE_ACTIVE] - use->own[DEVICE_COMPUTING], 0);
    }
    monitor->gpus->now = uses;
}

/* The elapsed time grows only at a stop. */
static void refresh(struct monitor *monitor)
{
    struct region_reading reading = read_monitor(monitor);
    const struct process_times *times = &monitor->times;
    dlb_monitor_t *public = &monitor->public;
    monitor->times = reading.times;
    monitor->times.elapsed = reading.finished_elapsed;
    public->num_cpus = (int)times->threads;
    public->cycles = (int64_t)times->cycles;
    public->instructions = (int64_t)times->instructions;
    public->num_mpi_calls = (int64_t)times->calls[SITE_MPI];
    public->num_omp_parallels = (int64_t)times->calls[SITE_PARALLEL];
    public->num_omp_tasks = (int64_t)times->calls[SITE_TASK];
    public->elapsed_time = (int64_t)times->elapsed;
    public->useful_time = (int64_t)times->useful;
    public->mpi_time = (int64_t)times->mpi;
    public->omp_load_imbalance_time = (int64_t)times->imbalance;
    public->omp_scheduling_time = (int64_t)times->scheduling;
    public->omp_serialization_time = (int64_t)times->serial;
    public->num_gpu_runtime_calls = (int64_t)times->calls[SITE_GPU];
    public->gpu_runtime_time = (int64_t)times->gpu;
    refresh_gpus(monitor);
}

static void unlink_open(struct monitor *monitor)
{
    if (!monitor->is_open)
        return;
    if (monitor->older)
        monitor->older->newer = monitor->newer;
    *(monitor->newer ? &monitor->newer->older : &talp.newest_open) = monitor->older;
    monitor->is_open = false;
}

static int start(struct monitor *monitor)
{
    if (!monitor->is_selected || !talp.runtime->open(monitor->region))
        return DLB_NOUPDT;
    unlink_open(monitor); /* after a fork, it was open only in the parent */
    monitor->is_open = true;
    monitor->newer = NULL;
    monitor->older = talp.newest_open;
    if (monitor->older)
        monitor->older->newer = monitor;
    talp.newest_open = monitor;
    monitor->public.start_time = clock_now();
    monitor->public.stop_time = 0;
    return DLB_SUCCESS;
}

static int stop(struct monitor *monitor)
{
    unlink_open(monitor);
    if (!monitor->is_selected || !talp.runtime->close(monitor->region))
        return DLB_NOUPDT;
    monitor->public.stop_time = clock_now();
    monitor->public.num_measurements++;
    refresh(monitor);
    return DLB_SUCCESS;
}

static int reset(struct monitor *monitor)
{
    unlink_open(monitor);
    talp.runtime->reset(monitor->region);
    refresh_gpus(monitor);
    if (monitor->gpus)
        talp.runtime->read_gpus(monitor->region, &monitor->gpus->at_reset);
    monitor->times = (struct process_times){0};
    monitor->public = (dlb_monitor_t){
        .name = monitor->name, .num_resets = monitor->public.num_resets + 1, ._data = monitor};
    return DLB_SUCCESS;
}

static struct monitor *new_monitor(struct eaves_region *region, const char *name)
{
    struct monitor *monitor = region ? calloc(1, sizeof *monitor) : NULL;
    if (!monitor)
        return NULL;
    snprintf(monitor->name, sizeof monitor->name, "%s", name);
    monitor->public =
        (dlb_monitor_t){.name = monitor->name, .avg_cpus = (float)talp.self.cpus, ._data = monitor};
    monitor->region = region;
    monitor->is_selected = talp_options_select(&talp.options, name);
    monitor->next = talp.monitors;
    return talp.monitors = monitor;
}

bool monitors_start_global(void)
{
    talp.runtime->lock();
    if (!talp.global)
        talp.global = new_monitor(talp.runtime->internal(GLOBAL_NAME), GLOBAL_NAME);
    if (talp.global) {
        reset(talp.global);
        talp.global->public.num_resets = 0;
        talp.global->public.avg_cpus = (float)talp.self.cpus;
        talp.global->is_selected = talp_options_select(&talp.options, GLOBAL_NAME);
        start(talp.global);
    }
    talp.runtime->unlock();
    return talp.global != NULL;
}

void monitors_stop_global(void)
{
    talp.runtime->lock();
    stop(talp.global);
    talp.runtime->unlock();
}

/* NULL if the last open region is asked for and there is none. */
struct monitor *monitor_of(const dlb_monitor_t *handle)
{
    return handle == DLB_GLOBAL_REGION      ? talp.global
           : handle == DLB_LAST_OPEN_REGION ? talp.newest_open
                                            : (struct monitor *)handle;
}

static int with_monitor(const dlb_monitor_t *handle, int (*act)(struct monitor *),
                        bool observers_may)
{
    if (!talp_is_running())
        return DLB_ERR_NOTALP;
    if (talp_is_observer && !observers_may)
        return DLB_ERR_PERM;
    talp.runtime->lock();
    struct monitor *monitor = monitor_of(handle);
    int status = monitor ? act(monitor) : DLB_ERR_NOENT;
    talp.runtime->unlock();
    return status;
}

int DLB_MonitoringRegionStart(dlb_monitor_t *region)
{
    return with_monitor(region, start, false);
}

int DLB_MonitoringRegionStop(dlb_monitor_t *region)
{
    return with_monitor(region, stop, false);
}

int DLB_MonitoringRegionReset(dlb_monitor_t *region)
{
    return with_monitor(region, reset, true);
}

static int print_region(void *monitor)
{
    talp_report_region(monitor);
    return DLB_SUCCESS;
}

static int report(struct monitor *monitor)
{
    return talp_guarded(print_region, monitor);
}

int DLB_MonitoringRegionReport(const dlb_monitor_t *region)
{
    return with_monitor(region, report, true);
}

static int refresh_open(struct monitor *unused)
{
    (void)unused;
    for (struct monitor *monitor = talp.newest_open; monitor; monitor = monitor->older)
        refresh(monitor);
    return DLB_SUCCESS;
}

int DLB_MonitoringRegionsUpdate(void)
{
    return with_monitor(DLB_GLOBAL_REGION, refresh_open, false);
}

static struct monitor *find_or_add(const char *given)
{
    static int anonymous;
    char name[DLB_MONITOR_NAME_MAX];
    if (given && *given)
        *(char *)mempcpy(name, given, strnlen(given, sizeof name - 1)) = '\0';
    else
        snprintf(name, sizeof name, "Anonymous Region %d", ++anonymous);
    int status;
    struct eaves_region *region = talp.runtime->named(name, &status);
    void **known = region ? talp.runtime->client_data(region) : NULL;
    if (known && !*known)
        *known = new_monitor(region, name);
    return known ? *known : NULL;
}

dlb_monitor_t *DLB_MonitoringRegionRegister(const char *name)
{
    KEEP_ERRNO;
    if (!talp_is_running() || (name && !strcasecmp(name, "all")))
        return NULL;
    talp.runtime->lock();
    struct monitor *monitor =
        name && !strcasecmp(name, GLOBAL_NAME) ? talp.global : find_or_add(name);
    talp.runtime->unlock();
    return monitor ? &monitor->public : NULL;
}

dlb_monitor_t *DLB_MonitoringRegionGetGlobal(void)
{
    return DLB_MonitoringRegionRegister(GLOBAL_NAME);
}

dlb_monitor_t *DLB_MonitoringRegionGetImplicit(void)
{
    return DLB_MonitoringRegionGetGlobal();
}

const dlb_monitor_t *DLB_MonitoringRegionGetMPIRegion(void)
{
    return DLB_MonitoringRegionGetGlobal();
}

struct talp_sample monitor_peek(struct monitor *monitor)
{
    static const struct gpu_uses none;
    talp.runtime->lock();
    refresh_gpus(monitor);
    const struct gpu_uses *gpus = monitor->gpus ? &monitor->gpus->now : &none;
    struct talp_sample sample = {monitor->name,
                                 0,
                                 monitor->public.num_measurements + monitor->is_open,
                                 monitor->public.num_resets,
                                 monitor->is_open ? read_monitor(monitor).times : monitor->times,
                                 gpus->of,
                                 gpus->count,
                                 gpus->interfaces};
    talp.runtime->unlock();
    return sample;
}

struct talp_sample monitor_collect(struct monitor *monitor)
{
    talp.runtime->lock();
    bool was_open = monitor->is_open && stop(monitor) == DLB_SUCCESS;
    struct talp_sample sample = monitor_peek(monitor);
    if (was_open)
        start(monitor);
    talp.runtime->unlock();
    return sample;
}
