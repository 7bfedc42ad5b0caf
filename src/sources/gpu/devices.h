/* The devices: who used each, and where its time went. */
#pragma once

#include "analysis/analysis.h"

/* A device, however many processes used it. */
struct gpu_row {
    const struct result_gpu *stored; /* as one of them saw it */
    const char *name, *label, *interface, *node, *ranks;
    int64_t id;
    int64_t kernels, copies, bytes; /* only in the view */
    double computing_s, copying_s, idle_s, busy_share;
    double collective_s;                                 /* NAN if the run has no collective */
    double shares[TIMELINE_BUCKETS][DEVICE_STATE_COUNT]; /* of each step of the whole run */
};

typedef LIST(struct gpu_row) gpu_list;

struct gpus {
    gpu_list rows;
    bool has_collectives;
    int64_t *row_of; /* for each of the result's; NONE if its process is not selected */
};
const struct gpus *gpus_of(const struct analysis *analysis);
