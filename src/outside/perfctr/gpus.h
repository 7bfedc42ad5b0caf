/* What `eaves perfctr` measures on GPUs. Allocates as base/memory.h does, and never frees. For a
 * process with one thread. */
#pragma once

#include "perfctr/sheets.h"
#include "planner/group.h"

struct gpu_request {
    enum gpu_interface interface;
    const char *set; /* NULL if nothing is asked of these devices */
    id_list devices;
    struct group group;
    const char *metrics[MOST_GPU_METRICS]; /* NVIDIA's names for its events */
    struct plan plan;                      /* only a group, with its events and metrics */
};

/* Start with `interface` and `set`. It fails on what the user can mend in the command. */
bool gpu_request_read(struct gpu_request *request, const char *devices, struct error *error);

/* Against this node's GPUs. What it cannot know is only said, for the times are measured anyway. */
bool gpu_request_check(const struct gpu_request *request, struct error *error);

void gpu_request_export(const struct gpu_request *request, bool has_markers);

/* A column's `cpu` is the device's number. */
sheet_list sheets_of_gpus(const struct gpu_request *request, const struct result *result,
                          bool has_markers);
