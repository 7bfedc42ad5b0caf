#include "sources/gpu/probe/history.h"

#include "base/pages.h"
#include "runtime/process.h"

#define ROOM (1U << 18)
#define MARGIN 4096 /* the oldest, which may be overwritten while they are read */

static struct change {
    int64_t time;
    uint32_t set;
} * ring;
static uint64_t count, last_found;

bool history_start(void)
{
    if ((ring = pages_new(ROOM * sizeof *ring)))
        ring[count++].set = LOAD(process.region_set);
    return ring;
}

void history_note(uint32_t set)
{
    if (!ring)
        return;
    ring[count % ROOM] = (struct change){clock_now(), set};
    STORE(count, count + 1);
}

static int64_t time_of(uint64_t change, uint64_t end)
{
    return change < end ? ring[change % ROOM].time : INT64_MAX;
}

uint32_t history_set_at(int64_t time, uint32_t otherwise, int64_t *until)
{
    uint64_t end = LOAD(count), low = end > ROOM - MARGIN ? end - (ROOM - MARGIN) : 0, high = end;
    if (time < time_of(low, end)) {
        process_count_loss(LOSS_GPU_REGION);
        *until = time_of(low, end);
        return otherwise;
    }
    if (last_found >= low && time_of(last_found, end) <= time) {
        low = last_found;
        high = time < time_of(low + 1, end) ? low + 1 : high;
    }
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(time_of(middle, end) <= time ? &low : &high) = middle;
    }
    *until = MAX(time_of(low + 1, end), time + 1);
    return ring[(last_found = low) % ROOM].set;
}
