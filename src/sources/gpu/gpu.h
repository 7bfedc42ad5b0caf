/* The parts of this source; see model/source.h. */
#pragma once

#include "model/view.h"
#include "screen/screen.h"

#define NO_GPU "No work on a GPU was seen."

void fold_gpus(struct fold *fold, void *unused);
int64_t gpu_call_context(struct fold *fold, const struct segment_tally *tally);

extern const struct view gpus_view, kernels_view, kernel_totals_view, copies_view, launches_view,
    gpu_calls_view, gpu_timeline_view, gpu_counters_view;

/* A line for each of the first `limit` devices, or with 0 for all. */
void screen_gpu_lanes(struct screen *screen, const struct analysis *analysis, size_t limit);

void rule_gpu(const struct analysis *analysis, struct conclusions *conclusions);
