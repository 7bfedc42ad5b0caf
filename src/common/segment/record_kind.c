/* The core's kinds of record. */
#include "segment/record_kind.h"

static bool check_module(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_module *module = record;
    ((char *)record)[module->block.length * BLOCK_SIZE - 1] = '\0';
    return module->build_id_size <= sizeof module->build_id;
}

static bool is_axis(const struct time_axis *axis)
{
    return axis->shift < 56 && axis->filled <= TIME_BUCKETS;
}

static bool check_thread(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_thread *thread = record;
    return thread->state < STATE_COUNT && is_axis(&thread->cpu_axis) &&
           is_axis(&thread->state_axis) && is_axis(&thread->blocked_axis) &&
           thread->blocking_column < BLOCKED_COLUMNS && is_duration(thread->kernel) &&
           is_duration(thread->cpu) && is_duration(thread->preempted) &&
           is_duration(thread->sampled_up_to);
}

static bool check_frame(void *record, uint32_t offset)
{
    return ((const struct segment_frame *)record)->parent < offset;
}

static bool check_tally(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_tally *tally = record;
    return are_durations(tally->by_utilisation, UTILISATION_COUNT) && tally->state < STATE_COUNT &&
           is_duration(tally->cpu) && is_duration(tally->uncounted) && is_duration(tally->added) &&
           is_duration(tally->added_samples) && is_duration(tally->blocked) &&
           is_duration(tally->gpu_idle) && tally->cause < CAUSE_COUNT &&
           is_duration(tally->preempted) && is_duration(tally->kernel) &&
           is_duration(tally->faults) && is_duration(tally->grown);
}

static bool check_blocking(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_blocking *blocking = record;
    return blocking->state < STATE_ABSENT && blocking->operation < OPERATION_COUNT &&
           (blocking->calls | blocking->bytes | blocking->small_calls | blocking->most_bytes) <=
               INT64_MAX;
}

static bool check_site(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_site *site = record;
    site->name[sizeof site->name - 1] = '\0';
    for (int size = 0; size < SIZE_CLASSES; size++)
        site->sizes[size] &= INT64_MAX;
    return site->kind < SITE_GPU && site->calls <= INT64_MAX && site->bytes <= INT64_MAX;
}

static bool check_set(void *record, uint32_t offset)
{
    return ((const struct segment_set *)record)->parent < offset;
}

static bool check_symbol(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_symbol *symbol = record;
    symbol->name[sizeof symbol->name - 1] = '\0';
    return symbol->size <= UINT32_MAX;
}

static bool check_object(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_object *object = record;
    return object->size <= object->block.length * BLOCK_SIZE - sizeof *object;
}

static bool check_moments(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_moments *moments = record;
    bool is_sound = moments->used <= MOST_MOMENTS;
    for (uint32_t i = 0; is_sound && i < moments->used; i++)
        is_sound = moments->at[i].cpu >= 0 && moments->at[i].cpu < 0x1p48F;
    return is_sound;
}

DEFINE_RECORD(MODULE, struct segment_module, .is_whole_block = true, .check = check_module);
DEFINE_RECORD(THREAD, struct segment_thread, .is_whole_block = true, .check = check_thread);
DEFINE_RECORD(FRAMES, struct segment_frame, .has_owner = true, .check = check_frame);
DEFINE_RECORD(TALLIES, struct segment_tally, .has_owner = true, .check = check_tally);
DEFINE_RECORD(BLOCKINGS, struct segment_blocking, .has_owner = true, .check = check_blocking);
DEFINE_RECORD(SITES, struct segment_site, .has_owner = true, .check = check_site);
DEFINE_RECORD(TEXT, char[SEGMENT_MAX_SIZE]); /* bytes only: no record fits */
DEFINE_RECORD(REGIONS, struct segment_region);
DEFINE_RECORD(SETS, struct segment_set, .check = check_set);
DEFINE_RECORD(VISITS, struct segment_visits);
DEFINE_RECORD(CREDITS, struct segment_credit);
DEFINE_RECORD(SYMBOLS, struct segment_symbol, .check = check_symbol);
DEFINE_RECORD(OBJECT, struct segment_object, .is_whole_block = true, .check = check_object);
DEFINE_RECORD(ROUTINES, struct segment_routine);
DEFINE_RECORD(MOMENTS, struct segment_moments, .has_owner = true, .is_whole_block = true,
              .check = check_moments);
