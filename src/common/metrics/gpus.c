#include "metrics/gpus.h"

#include "base/macros.h"
#include "base/memory.h"
#include "metrics/work.h"

size_t gpu_uses_unite(struct gpu_use *uses, size_t count)
{
    size_t devices = 0;
    list_sort(uses, count, sizeof *uses, list_compare_keys);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct gpu_use sum = {.identity = uses[first].identity};
        for (; end < count && uses[end].identity == sum.identity; end++) {
            for (int state = 0; state < DEVICE_STATE_COUNT; state++) {
                sum.first[state] = count_add(sum.first[state], uses[end].first[state], 1);
                sum.own[state] = MAX(MAX(sum.own[state], uses[end].own[state]), sum.first[state]);
            }
        }
        for (int state = 1; state < DEVICE_STATE_COUNT; state++)
            sum.own[state] = MAX(sum.own[state], sum.own[state - 1]);
        uses[devices++] = sum;
    }
    return devices;
}
