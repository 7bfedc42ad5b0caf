/* Looks up what each process's devices did in a region. It borrows the result. Not thread-safe. */
#pragma once

#include "result/result.h"

struct gpu_index {
    const struct result *result;
    struct map rows, gpus; /* by GPU and region; by process and place */
};

struct gpu_index gpu_index_of(const struct result *result);
void gpu_index_free(struct gpu_index *index);

/* None for a region that was reset: the devices' times know nothing of that. */
struct gpu_uses gpu_uses_in(struct gpu_index *index, const struct result_process_time *time);
