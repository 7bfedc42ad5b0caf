/* LIKWID's GPU markers in their three spellings, as part of the runtime. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compat/likwid/marker_functions.h"
#include "runtime/thread_life.h"
#include "sources/gpu/probe/cuda_counters.h"
#include "sources/gpu/probe/markers.h"

static int start_markers(void)
{
    KEEP_ERRNO;
    if (!thread_current())
        (void)!write(STDERR_FILENO, NO_GPU_MARKERS_NOTICE, strlen(NO_GPU_MARKERS_NOTICE));
    return this_thread ? 0 : -EFAULT;
}

static int event_count(const struct segment_gpu_count *record)
{
    return record->interface == GPU_CUDA ? (int)counters_metric_count() : 0;
}

static double event_value(const struct segment_gpu_count *record, int event)
{
    return record->counted_calls == record->calls ? record->values[event] : NAN;
}

static void get_region(struct gpu_marker_figures figures, int *gpus, int *count, double **events,
                       double *seconds, int *calls)
{
    int filled = gpus ? CLAMP(*gpus, 0, (int)figures.count) : 0;
    int each = filled && count && events ? CLAMP(*count, 0, event_count(figures.of[0])) : 0;
    for (int gpu = 0; gpu < filled; gpu++) {
        for (int event = 0; event < each; event++)
            events[gpu][event] = event_value(figures.of[gpu], event);
        if (seconds)
            seconds[gpu] = (double)figures.of[gpu]->time / SECOND;
        if (calls)
            calls[gpu] = (int)MIN(figures.of[gpu]->calls, INT32_MAX);
    }
    if (gpus)
        *gpus = filled;
    if (count)
        *count = each;
}

/* With no decimal point from printf, which the program's locale could change. */
static void print_figures(int file, uint32_t place, const struct segment_gpu_count *record)
{
    dprintf(file, "%u 0 %u %ld %ld.%09ld %d", place, record->number, record->calls,
            record->time / SECOND, record->time % SECOND, event_count(record));
    for (int event = 0; event < event_count(record); event++)
        dprintf(file, " %.0f", event_value(record, event));
    dprintf(file, "\n");
}

/* As the CPU's file, with devices for threads. */
static int write_file(enum gpu_interface interface, const char *path)
{
    KEEP_ERRNO;
    uint32_t count = 0;
    while (gpu_marker_at(interface, count).count)
        count++;
    int file = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return path ? -errno : -EFAULT;
    int status =
        dprintf(file, "%u %u 1\n", gpu_marker_at(interface, 0).count, count) > 0 ? 0 : -errno;
    for (uint32_t place = 0; place < count; place++) {
        const struct segment_region *region = gpu_marker_at(interface, place).region;
        const char *name = segment_at(&process.segment, region->name),
                   *end = memchr(name, '\n', region->name_length);
        dprintf(file, "%u:%.*s-0\n", place, end ? (int)(end - name) : region->name_length, name);
    }
    for (uint32_t place = 0; place < count; place++) {
        struct gpu_marker_figures figures = gpu_marker_at(interface, place);
        for (uint32_t gpu = 0; gpu < figures.count; gpu++)
            print_figures(file, place, figures.of[gpu]);
    }
    close(file);
    return status;
}

/* There is one group, and the results are in the segment all along, so two have nothing to do. */
/* clang-format off */
#define DEFINE_MARKERS(prefix, interface)                                                            \
    EXPORT int prefix##Init(void) { return start_markers(); }                                        \
    EXPORT void prefix##NextGroup(void) {}                                                           \
    EXPORT void prefix##Close(void) {}                                                               \
    EXPORT int prefix##RegisterRegion(const char *tag) { return gpu_marker_register(interface, tag); } \
    EXPORT int prefix##StartRegion(const char *tag) { return gpu_marker_start(interface, tag); }     \
    EXPORT int prefix##StopRegion(const char *tag) { return gpu_marker_stop(interface, tag); }       \
    EXPORT int prefix##ResetRegion(const char *tag) { return gpu_marker_reset(interface, tag); }     \
    EXPORT int prefix##WriteFile(const char *path) { return write_file(interface, path); }           \
    EXPORT void prefix##GetRegion(const char *tag, int *gpus, int *count, double **events,           \
                                  double *seconds, int *calls)                                       \
    {                                                                                                \
        get_region(gpu_marker_named(interface, tag), gpus, count, events, seconds, calls);           \
    }
/* clang-format on */

DEFINE_MARKERS(likwid_gpuMarker, GPU_CUDA)
DEFINE_MARKERS(nvmon_marker, GPU_CUDA)
DEFINE_MARKERS(rocmon_marker, GPU_HIP)
