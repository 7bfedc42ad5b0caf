/* ROCTX's ranges. It has no hook that works without ROCm's profiler, so its functions are wrapped,
 * and AMD's library gives the answers if it is there. */
#include <stdlib.h>

#include "segment/gpu_variables.h"
#include "sources/annotations/probe/libraries.h"
#include "sources/annotations/probe/ranges.h"

/* Like NVTX's, these ranges belong to the GPU that --no-gpu leaves alone. */
static struct eaves_region *region_of(const char *label)
{
    static int is_ignored = -1;
    if (UNLIKELY(LOAD(is_ignored) < 0)) {
        visits_share();
        STORE(is_ignored, getenv(NO_GPU_VARIABLE) != NULL);
    }
    return !LOAD(is_ignored) && annotations_are_wanted() ? range_region(label) : NULL;
}

EXPORT int roctxRangePushA(const char *label)
{
    static struct hidden_function memory;
    int (*theirs)(const char *) = hidden_function(&memory, __func__);
    int level = range_push(SPACE_ROCTX, region_of(label));
    return theirs ? theirs(label) : level;
}

EXPORT int roctxRangePop(void)
{
    static struct hidden_function memory;
    int (*theirs)(void) = hidden_function(&memory, __func__);
    int level = range_pop(SPACE_ROCTX);
    return theirs ? theirs() : level;
}

EXPORT uint64_t roctxRangeStartA(const char *label)
{
    static struct hidden_function memory;
    static uint64_t latest;
    uint64_t (*theirs)(const char *) = hidden_function(&memory, __func__);
    uint64_t id = theirs ? theirs(label) : FETCH_ADD(latest, 1) + 1;
    range_start_keyed(SPACE_ROCTX, id, region_of(label));
    return id;
}

EXPORT void roctxRangeStop(uint64_t id)
{
    static struct hidden_function memory;
    void (*theirs)(uint64_t) = hidden_function(&memory, __func__);
    range_stop_keyed(SPACE_ROCTX, id);
    if (theirs)
        theirs(id);
}
