#include "segment/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "sources/accesses/records.h"
#include "sources/gpu/records.h"

/* Ten years. Bounding each time keeps every sum of them far from overflow. */
static bool is_duration(int64_t nanoseconds)
{
    return nanoseconds >= 0 && nanoseconds < INT64_C(1) << 58;
}

static bool are_durations(const int64_t *times, size_t count)
{
    while (count && is_duration(times[count - 1]))
        count--;
    return !count;
}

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
           is_axis(&thread->state_axis) && is_duration(thread->cpu) &&
           is_duration(thread->preempted) && is_duration(thread->sampled_up_to);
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
           is_duration(tally->gpu_idle);
}

static bool check_site(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_site *site = record;
    site->name[sizeof site->name - 1] = '\0';
    return site->kind < SITE_GPU && site->calls <= INT64_MAX && site->bytes <= INT64_MAX;
}

static bool check_count(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_count *count = record;
    count->count = MAX(count->count, 0);
    count->taken = CLAMP(count->taken, 0, count->count);
    count->inserted = MAX(count->inserted, 0);
    return count->state < STATE_COUNT && count->variance >= 0;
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

static bool check_path(void *record, uint32_t offset)
{
    const struct segment_path *path = record;
    return path->timer <= offset && path->prefix < offset && path->kind < TIMER_KIND_COUNT &&
           path->calls <= INT64_MAX && path->subroutines <= INT64_MAX;
}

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

static bool check_gpu(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_gpu *gpu = record;
    gpu->name[sizeof gpu->name - 1] = '\0';
    for (size_t row = 0; row < TIME_BUCKETS; row++)
        if (!are_durations(gpu->rows[row], DEVICE_STATE_COUNT))
            return false;
    return gpu->interface < GPU_INTERFACE_COUNT && gpu->shift < 50 && gpu->identity <= INT64_MAX;
}

static bool check_gpu_call(void *record, uint32_t offset)
{
    (void)offset;
    struct segment_gpu_call *call = record;
    call->name[sizeof call->name - 1] = '\0';
    return call->calls <= INT64_MAX;
}

static bool check_gpu_time(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_gpu_time *time = record;
    return are_durations(time->own, DEVICE_STATE_COUNT) &&
           are_durations(time->first, DEVICE_STATE_COUNT);
}

static bool check_gpu_operation(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_gpu_operation *operation = record;
    return operation->kind < OPERATION_KIND_COUNT && operation->count > 0 &&
           is_duration(operation->time);
}

static bool check_gpu_count(void *record, uint32_t offset)
{
    (void)offset;
    const struct segment_gpu_count *count = record;
    return count->interface < GPU_INTERFACE_COUNT && count->calls > 0 &&
           count->counted_calls >= 0 && is_duration(count->time);
}

static const struct {
    size_t size;
    bool has_owner;
    bool is_whole_block; /* one record, which begins with the struct block */
    bool (*check)(void *record, uint32_t offset); /* or NULL */
} kinds[BLOCK_KIND_COUNT] = {
    [BLOCK_MODULE] = {sizeof(struct segment_module), false, true, check_module},
    [BLOCK_THREAD] = {sizeof(struct segment_thread), false, true, check_thread},
    [BLOCK_FRAMES] = {sizeof(struct segment_frame), true, false, check_frame},
    [BLOCK_TALLIES] = {sizeof(struct segment_tally), true, false, check_tally},
    [BLOCK_SITES] = {sizeof(struct segment_site), true, false, check_site},
    [BLOCK_TEXT] = {SEGMENT_MAX_SIZE, false, false, NULL}, /* no record fits */
    [BLOCK_REGIONS] = {sizeof(struct segment_region), false, false, NULL},
    [BLOCK_SETS] = {sizeof(struct segment_set), false, false, check_set},
    [BLOCK_VISITS] = {sizeof(struct segment_visits), false, false, NULL},
    [BLOCK_COUNTS] = {sizeof(struct segment_count), false, false, check_count},
    [BLOCK_OVERFLOWS] = {sizeof(struct segment_overflow), true, false, NULL},
    [BLOCK_MARKERS] = {sizeof(struct segment_marker), true, false, NULL},
    [BLOCK_PATHS] = {sizeof(struct segment_path), true, false, check_path},
    [BLOCK_STATISTICS] = {sizeof(struct segment_statistic), true, false, NULL},
    [BLOCK_NOTES] = {sizeof(struct segment_note), true, false, NULL},
    [BLOCK_SYMBOLS] = {sizeof(struct segment_symbol), false, false, check_symbol},
    [BLOCK_TRAFFIC] = {sizeof(struct segment_traffic), false, false, NULL},
    [BLOCK_LOOPS] = {sizeof(struct segment_loop), false, false, NULL},
    [BLOCK_STEPS] = {sizeof(struct segment_step), false, false, check_step},
    [BLOCK_ACCESSES] = {sizeof(struct segment_access), false, false, NULL},
    [BLOCK_EDGES] = {sizeof(struct segment_edge), false, false, check_edge},
    [BLOCK_BANKS] = {sizeof(struct segment_bank), false, false, NULL},
    [BLOCK_GPU] = {sizeof(struct segment_gpu), false, true, check_gpu},
    [BLOCK_GPU_CALLS] = {sizeof(struct segment_gpu_call), true, false, check_gpu_call},
    [BLOCK_GPU_TIMES] = {sizeof(struct segment_gpu_time), false, false, check_gpu_time},
    [BLOCK_GPU_OPERATIONS] = {sizeof(struct segment_gpu_operation), false, false,
                              check_gpu_operation},
    [BLOCK_GPU_COUNTS] = {sizeof(struct segment_gpu_count), false, false, check_gpu_count},
};

static void index_block(struct segment_reader *reader, const struct block *block, size_t start)
{
    size_t size = kinds[block->kind].size, end = start + block->length * BLOCK_SIZE;
    bool whole = kinds[block->kind].is_whole_block;
    if (kinds[block->kind].has_owner &&
        segment_reader_index(reader, BLOCK_THREAD, block->thread) < 0)
        return;
    size_t offset = whole ? start : start + sizeof *block;
    for (uint32_t left = whole ? !!block->count : block->count; left && offset + size <= end;
         left--, offset += size)
        if (!kinds[block->kind].check ||
            kinds[block->kind].check(reader->image + offset, (uint32_t)offset))
            *LIST_ADD(reader->records[block->kind]) =
                (struct segment_record){(uint32_t)offset, whole ? 0 : block->thread};
}

static bool check_header(struct segment_header *header)
{
    header->name[sizeof header->name - 1] = '\0';
    header->count_plan.region[LONGEST_COUNTED_REGION] = '\0';
    return header->magic == SEGMENT_MAGIC && header->version == SEGMENT_VERSION &&
           header->ending < ENDING_COUNT && header->world_size >= 0 && header->rank >= 0 &&
           header->rank <= header->world_size && is_duration(header->loading_cpu) &&
           is_duration(header->process_cpu) && is_duration(header->start.monotonic) &&
           header->start.real >= 0 && header->event_words <= MOST_WORDS;
}

bool segment_reader_open(struct segment_reader *reader, unsigned char *image, size_t size)
{
    *reader = (struct segment_reader){.image = image, .size = size, .header = (void *)image};
    if (size < BLOCK_SIZE || size > SEGMENT_MAX_SIZE || !check_header((void *)image))
        return false;
    for (size_t offset = BLOCK_SIZE; offset + BLOCK_SIZE <= size;) {
        const struct block *block = (const void *)(image + offset);
        size_t length = block->length * BLOCK_SIZE;
        bool valid = block->kind != BLOCK_UNUSED && block->kind < BLOCK_KIND_COUNT && length &&
                     offset + length <= size;
        if (valid)
            index_block(reader, block, offset);
        offset += valid ? length : BLOCK_SIZE;
    }
    return true;
}

void segment_reader_free(struct segment_reader *reader)
{
    for (int kind = 0; kind < BLOCK_KIND_COUNT; kind++)
        free(reader->records[kind].items);
}

static int compare_offsets(const void *key, const void *record)
{
    return COMPARE(*(const uint32_t *)key, ((const struct segment_record *)record)->offset);
}

long segment_reader_index(const struct segment_reader *reader, enum block_kind kind,
                          uint32_t offset)
{
    const struct segment_record *records = reader->records[kind].items;
    const struct segment_record *found =
        records ? bsearch(&offset, records, reader->records[kind].count, sizeof *records,
                          compare_offsets)
                : NULL;
    return found ? found - records : -1;
}

const void *segment_reader_get(const struct segment_reader *reader, enum block_kind kind,
                               uint32_t offset)
{
    return segment_reader_index(reader, kind, offset) < 0 ? NULL : reader->image + offset;
}

unsigned char *segment_image_new(size_t size)
{
    size = roundup(size + 1, 64);
    return memset(memory_check(aligned_alloc(64, size)), 0, size);
}
