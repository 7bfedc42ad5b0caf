#include "sources/sharing/records.h"

#include "segment/record_kind.h"

static bool check_snapshots(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_snapshots *snapshots = record;
    return snapshots->count <= SNAPSHOTS && snapshots->shift < 32;
}

DEFINE_RECORD(SNAPSHOTS, struct segment_snapshots, .has_owner = true, .is_whole_block = true,
              .check = check_snapshots);
