#include "segment/counts.h"

#include "segment/record_kind.h"

static bool check_count(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_count *count = record;
    count->count = MAX(count->count, 0);
    count->taken = CLAMP(count->taken, 0, count->count);
    count->inserted = MAX(count->inserted, 0);
    return count->state < STATE_COUNT && count->variance >= 0;
}

DEFINE_RECORD(COUNTS, struct segment_count, .check = check_count);
