/* LIKWID's GPU markers. Each is a region. Where the environment lists devices, a marker also waits
 * for them as it starts and stops, and has its calls, its time and, on NVIDIA's, its counts for
 * each. From any thread, outside signal handlers. They keep errno, and return 0 or a negative error
 * number. */
#pragma once

#include "sources/gpu/records.h"

int gpu_marker_register(enum gpu_interface interface, const char *tag);
int gpu_marker_start(enum gpu_interface interface, const char *tag);
int gpu_marker_stop(enum gpu_interface interface, const char *tag);
int gpu_marker_reset(enum gpu_interface interface, const char *tag);

struct gpu_marker_figures {
    const struct segment_region *region;
    uint32_t count; /* of devices */
    const struct segment_gpu_count *of[MOST_GPUS];
};

/* Of the marker with that tag, or that place among those of the interface. No devices if none. */
struct gpu_marker_figures gpu_marker_named(enum gpu_interface interface, const char *tag);
struct gpu_marker_figures gpu_marker_at(enum gpu_interface interface, uint32_t place);

/* These start and stop the marker for the whole run, if the environment asks for one. */
void gpu_markers_begin_run(void);
void gpu_markers_finish(void);
