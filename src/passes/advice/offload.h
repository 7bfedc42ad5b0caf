/* A model of loops on a device, with one device for each process. Nothing runs on one. */
#pragma once

#include "passes/advice/advice_rows.h"

/* Of one visit to a loop whose trips may run at once. */
struct offload_row offload_model(const struct analysis *analysis, const struct facts *loop,
                                 const struct result_device *device);
/* As a first port would take. */
double kernel_time(const struct offload_row *row);

/* Adds the loop's rows to the table of offloading, and judges by the first device. */
struct judgement judge_offload(const struct analysis *analysis, struct advice *advice,
                               const struct facts *loop);

/* For the main loop as a whole, on the first device. */
void plan_offload(const struct analysis *analysis, struct advice *advice);
