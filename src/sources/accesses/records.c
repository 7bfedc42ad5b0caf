#include "sources/accesses/records.h"

#include "segment/record_kind.h"

static bool check_step(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_step *step = record;
    return step->length && step->length <= sizeof step->bytes;
}

static bool check_edge(void *record, uint32_t offset)
{
    (void)offset;
    const struct edge_key *key = record;
    return key->kind < EDGE_KIND_COUNT && key->via < 64;
}

static bool check_sweep(void *record, uint32_t offset)
{
    (void)offset;
    const struct reach *reach = &((const struct segment_sweep *)record)->reach;
    return reach->depth <= REACH_DEPTH && reach->low <= reach->high;
}

DEFINE_RECORD(SWEEPS, struct segment_sweep, .check = check_sweep);
DEFINE_RECORD(TRAFFIC, struct segment_traffic);
DEFINE_RECORD(LOOPS, struct segment_loop);
DEFINE_RECORD(STEPS, struct segment_step, .check = check_step);
DEFINE_RECORD(ACCESSES, struct segment_access);
DEFINE_RECORD(EDGES, struct segment_edge, .check = check_edge);
