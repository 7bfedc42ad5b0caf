#include "sources/timers/records.h"

#include "segment/record_kind.h"

static bool check_path(void *record, uint32_t offset)
{
    const struct segment_path *path = record;
    return path->timer <= offset && path->prefix < offset && path->kind < TIMER_KIND_COUNT &&
           path->calls <= INT64_MAX && path->subroutines <= INT64_MAX;
}

DEFINE_RECORD(PATHS, struct segment_path, .has_owner = true, .check = check_path);
DEFINE_RECORD(STATISTICS, struct segment_statistic, .has_owner = true);
DEFINE_RECORD(NOTES, struct segment_note, .has_owner = true);
