#include "count/trace/strides.h"

#include "count/records.h"
#include "count/store.h"

#define MOST_RECORDS (1U << 16)

static void cast(struct vote *vote, int64_t value)
{
    if (vote->count == UINT32_MAX)
        return;
    vote->repeats += vote->count++ && value == vote->previous;
    vote->previous = value;
    if (!vote->lead)
        vote->choice = value;
    vote->lead += value == vote->choice ? 1 : -1;
}

/* Blocks may overlap, so several scripts can have the same instruction. */
static struct segment_access *record_for(const struct memory_operand *operand, uint32_t step,
                                         uint32_t loop)
{
    static struct index known;
    static struct block *open;
    uint32_t *offset = known.count < MOST_RECORDS ? index_at(&known, step + operand->writes) : NULL;
    if (offset && *offset)
        return segment_at(host->segment, *offset);
    struct segment_access *record =
        offset ? records_add(&open, BLOCK_ACCESSES, sizeof *record) : NULL;
    if (!record)
        return NULL;
    *record = (struct segment_access){step,
                                      loop,
                                      operand->size,
                                      operand->reads,
                                      operand->writes,
                                      .is_gather = operand->index_bytes != 0};
    *offset = records_offset(record);
    return record;
}

void strides_add(struct script_access *access, const struct level *level, const struct use *use)
{
    if (!access->record &&
        !(access->record = record_for(&access->operand, use->step, level->record)))
        return;
    struct segment_access *record = access->record;
    int64_t moved = (int64_t)(use->address - record->address),
            trips = (int64_t)(level->trips - record->trip);
    if (record->visit != level->visit) {
        if (record->first_address && level->is_whole)
            cast(&record->outer_stride, (int64_t)(use->address - record->first_address));
        record->first_address = level->is_whole ? use->address : 0;
    } else if (trips) {
        cast(&record->stride, trips == 1 || moved % trips ? moved : moved / trips);
    }
    record->count++;
    record->on_stack += use->is_on_stack;
    record->address = use->address;
    record->trip = level->trips;
    record->visit = level->visit;
}
