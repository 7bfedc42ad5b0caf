#include "result/gpu_uses.h"

#include <string.h>

struct gpu_index gpu_index_of(const struct result *result)
{
    struct gpu_index index = {.result = result};
    struct map seen = {0};
    LIST_EACH (time, result->gpu_times)
        *map_at(&index.rows, KEY(time->gpu, time->region)) = time - result->gpu_times.items;
    LIST_EACH (gpu, result->gpus)
        *map_at(&index.gpus, KEY(gpu->process, ++*map_at(&seen, KEY(gpu->process)))) =
            gpu - result->gpus.items;
    map_free(&seen);
    return index;
}

void gpu_index_free(struct gpu_index *index)
{
    map_free(&index->rows);
    map_free(&index->gpus);
}

struct gpu_uses gpu_uses_in(struct gpu_index *index, const struct result_process_time *time)
{
    const struct result *result = index->result;
    struct gpu_uses uses;
    uses.count = uses.interfaces = 0;
    for (int64_t gpu; result->gpus.count && !time->resets && uses.count < MOST_GPUS &&
                      (gpu = map_get(&index->gpus, KEY(time->process, uses.count))) != NONE;) {
        struct gpu_use *use = &uses.of[uses.count++];
        int64_t row = map_get(&index->rows, KEY(gpu, time->region));
        *use = (struct gpu_use){.identity = (uint64_t)result->gpus.items[gpu].identity};
        uses.interfaces |= 1U << result->gpus.items[gpu].interface;
        if (row != NONE) {
            memcpy(use->own, result->gpu_times.items[row].own, sizeof use->own);
            memcpy(use->first, result->gpu_times.items[row].first, sizeof use->first);
        }
    }
    return uses;
}
