#include "sources/counters/records.h"

#include "segment/record_kind.h"

DEFINE_RECORD(OVERFLOWS, struct segment_overflow, .has_owner = true);
DEFINE_RECORD(MARKERS, struct segment_marker, .has_owner = true);
