#include "sources/gpu/probe/markers.h"

#include <pthread.h>

#include "eaves.h"
#include "runtime/regions/registry.h"
#include "runtime/thread_life.h"
#include "segment/gpu_variables.h"
#include "sources/gpu/probe/core.h"
#include "sources/gpu/probe/cuda_counters.h"
#include "sources/gpu/probe/hip.h"
#include "sources/gpu/probe/records.h"

#define MOST_MARKERS 4096

struct marker {
    struct eaves_region *region; /* NULL for the whole run */
    enum gpu_interface interface;
    int64_t began; /* or 0 */
    uint32_t count;
    struct {
        struct segment_gpu_count *record;
        struct device_totals at_start;
    } devices[MOST_GPUS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct marker *markers;
static uint32_t marker_count;

static const char *devices_of(enum gpu_interface interface)
{
    return getenv(interface == GPU_CUDA ? NVIDIA_DEVICES_VARIABLE : AMD_DEVICES_VARIABLE);
}

static void add_devices(struct marker *marker, const char *list)
{
    struct segment_gpu_count key = {.interface = marker->interface};
    key.region = marker->region ? segment_offset(&process.segment, marker->region->record)
                                : REGION_SET_GLOBAL;
    gpu_lock();
    for (char *end = NULL; *list && marker->count < MOST_GPUS; list = end + !!*end) {
        key.number = (uint32_t)strtoul(list, &end, 10);
        marker->devices[marker->count].record =
            end != list && key.number < MOST_GPUS ? gpu_count_record(key) : NULL;
        marker->count += marker->devices[marker->count].record != NULL;
    }
    gpu_unlock();
}

/* Hold the lock. NULL if no devices are listed. */
static struct marker *marker_of(enum gpu_interface interface, struct eaves_region *region)
{
    if (!devices_of(interface) || (region && !region_record(region)) || !gpu_start())
        return NULL;
    for (struct marker *marker = markers; marker_count && marker < markers + marker_count; marker++)
        if (marker->region == region && marker->interface == interface)
            return marker;
    markers = markers ? markers : pages_new(MOST_MARKERS * sizeof *markers);
    if (!markers || marker_count == MOST_MARKERS) {
        process_count_loss(LOSS_GPU_ROOM);
        return NULL;
    }
    struct marker *marker = &markers[marker_count++];
    marker->region = region;
    marker->interface = interface;
    counters_metric_count();
    add_devices(marker, devices_of(interface));
    return marker;
}

static struct device_totals settle(const struct segment_gpu_count *record, int change)
{
    if (record->interface == GPU_CUDA)
        return counters_settle(record->number, change);
    hip_wait_for(record->number);
    return (struct device_totals){.gaps = change < 0};
}

static int start(struct marker *marker)
{
    if (marker->began) {
        process_count_loss(LOSS_MARKER_RUNNING);
        return -EFAULT;
    }
    for (uint32_t i = 0; i < marker->count; i++)
        marker->devices[i].at_start = settle(marker->devices[i].record, 1);
    marker->began = clock_now();
    return 0;
}

static int stop(struct marker *marker)
{
    for (uint32_t i = 0; marker->began && i < marker->count; i++) {
        struct segment_gpu_count *record = marker->devices[i].record;
        struct device_totals now = settle(record, -1), *before = &marker->devices[i].at_start;
        record->time += clock_now() - now.reading_time + before->reading_time - marker->began;
        for (size_t metric = 0; metric < MOST_GPU_METRICS; metric++)
            record->values[metric] += now.values[metric] - before->values[metric];
        record->counted_calls += now.gaps == before->gaps;
        record->calls++;
    }
    int status = marker->began ? 0 : -EFAULT;
    marker->began = 0;
    return status;
}

static int reset(struct marker *marker)
{
    for (uint32_t i = 0; !marker->began && i < marker->count; i++)
        memset(&marker->devices[i].record->calls, 0,
               sizeof(struct segment_gpu_count) - offsetof(struct segment_gpu_count, calls));
    return marker->began ? -EFAULT : 0;
}

static int with_marker(enum gpu_interface interface, struct eaves_region *region,
                       int (*act)(struct marker *))
{
    KEEP_ERRNO;
    pthread_mutex_lock(&lock);
    struct marker *marker = marker_of(interface, region);
    int status = marker && act ? act(marker) : 0;
    pthread_mutex_unlock(&lock);
    return status;
}

static struct eaves_region *region_of(const char *tag)
{
    struct eaves_region *region = thread_current() ? eaves_region_get(tag) : NULL;
    return region && !region->is_global ? region : NULL;
}

int gpu_marker_register(enum gpu_interface interface, const char *tag)
{
    struct eaves_region *region = region_of(tag);
    return region ? with_marker(interface, region, NULL) : -EFAULT;
}

int gpu_marker_start(enum gpu_interface interface, const char *tag)
{
    struct eaves_region *region = region_of(tag);
    return !region || with_marker(interface, region, start) || eaves_region_enter(region) ? -EFAULT
                                                                                          : 0;
}

int gpu_marker_stop(enum gpu_interface interface, const char *tag)
{
    struct eaves_region *region = region_of(tag);
    int status = region ? with_marker(interface, region, stop) : -EFAULT;
    return region && eaves_region_leave(region) ? -EFAULT : status;
}

int gpu_marker_reset(enum gpu_interface interface, const char *tag)
{
    struct eaves_region *region = region_of(tag);
    return region ? with_marker(interface, region, reset) : -EFAULT;
}

static struct gpu_marker_figures figures_of(enum gpu_interface interface,
                                            const struct eaves_region *region, uint32_t place)
{
    struct gpu_marker_figures figures = {0};
    pthread_mutex_lock(&lock);
    for (const struct marker *marker = markers;
         !figures.count && marker_count && marker < markers + marker_count; marker++) {
        if (marker->interface != interface || !marker->region ||
            (region ? marker->region != region : place-- > 0))
            continue;
        figures.region = marker->region->record;
        for (; figures.count < marker->count; figures.count++)
            figures.of[figures.count] = marker->devices[figures.count].record;
    }
    pthread_mutex_unlock(&lock);
    return figures;
}

struct gpu_marker_figures gpu_marker_named(enum gpu_interface interface, const char *tag)
{
    return figures_of(interface, region_of(tag), UINT32_MAX);
}

struct gpu_marker_figures gpu_marker_at(enum gpu_interface interface, uint32_t place)
{
    return figures_of(interface, NULL, place);
}

void gpu_markers_begin_run(void)
{
    if (getenv(GPU_WHOLE_RUN_VARIABLE))
        with_marker(GPU_CUDA, NULL, start);
}

void gpu_markers_finish(void)
{
    if (getenv(GPU_WHOLE_RUN_VARIABLE))
        with_marker(GPU_CUDA, NULL, stop);
}
