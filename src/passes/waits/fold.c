/* From a segment's log to the trace. Nothing in an entry is trusted. */
#include <math.h>
#include <stdlib.h>

#include "merge/fold.h"
#include "merge/habits.h"
#include "passes/waits/trace.h"
#include "passes/waits/waits.h"

#define MOST_ENTRIES (1U << 31)

/* A node's processes read the same ticks, so one conversion for all keeps them in step. */
struct node_clock {
    uint64_t tick;
    int64_t time;
    double length; /* 0 until it is set */
};

struct reading {
    struct fold *fold;
    struct trace *trace;
    struct node_clock clock;
    uint32_t *spots; /* by site record: one more than its spot in the lane in hand, or 0 */
    struct map activities;
};

static struct node_clock clock_of(struct fold *fold, struct trace *trace)
{
    const struct segment_header *header = fold->reader->header;
    size_t place = 2 * (size_t)fold->node + !header->uses_cpu_ticks;
    while (trace->node_clocks.count <= place)
        LIST_ADD(trace->node_clocks);
    struct node_clock *clock = &trace->node_clocks.items[place];
    if (!clock->length)
        *clock = (struct node_clock){
            header->start.tick, header->start.real - fold->result->runs.items->started, fold->tick};
    return *clock;
}

static int64_t time_at(const struct reading *reading, uint64_t tick)
{
    double since = (double)(int64_t)(tick - reading->clock.tick) * reading->clock.length;
    return CLAMP(reading->clock.time, -(INT64_C(1) << 58), INT64_C(1) << 58) +
           (int64_t)CLAMP(since, -0x1p58, 0x1p58);
}

static float duration_of(const struct reading *reading, float ticks)
{
    return (float)whole_time(ticks * reading->clock.length);
}

static void add_spots(struct reading *reading, uint32_t thread)
{
    struct fold *fold = reading->fold;
    for (size_t i = 0; i < fold_count(fold, BLOCK_SITES); i++) {
        struct segment_record record = fold->reader->records[BLOCK_SITES].items[i];
        const struct segment_site *site = fold_at(fold, record);
        reading->spots[i] = 0;
        if (record.thread == thread && site->kind == SITE_MPI)
            reading->spots[i] =
                1 + trace_add_spot(
                        reading->trace,
                        (struct spot){
                            (int32_t)fold_site_id(fold, site),
                            (int32_t)fold_region_set(fold, site->sets), site->was_logged,
                            (double)fold_nanoseconds(fold, site->ticks),
                            (double)fold_nanoseconds(fold, fold_open_call_ticks(fold, record))});
    }
}

static int64_t find_activity(struct reading *reading, uint32_t record)
{
    struct fold *fold = reading->fold;
    uint32_t mark = record & 3;
    const struct segment_tally *tally =
        segment_reader_get(fold->reader, BLOCK_TALLIES, record - mark);
    const struct segment_blocking *blocking =
        segment_reader_get(fold->reader, BLOCK_BLOCKINGS, record);
    if (!tally && !blocking)
        return NONE;
    struct segment_tally place =
        tally ? *tally
              : (struct segment_tally){.frame = blocking->frame,
                                       .site = blocking->site,
                                       .sets = blocking->sets,
                                       .state = blocking->state,
                                       .cause = operation_cause(blocking->operation)};
    int64_t leaf = mark == SAMPLE_ASLEEP
                       ? catalogue_label(fold->catalogue, NONE, FUNCTION_OTHER, UNKNOWN_PLACE_NAME)
                       : fold_tally_context(fold, &place);
    enum cause cause = mark == SAMPLE_ASLEEP    ? CAUSE_SLEEP
                       : mark == SAMPLE_NO_CORE ? CAUSE_NO_CORE
                                                : cause_at(fold->catalogue, leaf, place.cause);
    return trace_activity(reading->trace, leaf, fold_region_set(fold, place.sets), cause);
}

static void add_parts(struct reading *reading, const struct log_sample *samples, size_t count)
{
    for (const struct log_sample *sample = samples; sample < samples + count; sample++) {
        int64_t *known = map_at(&reading->activities, KEY(sample->record));
        *known = *known == NONE ? find_activity(reading, sample->record) : *known;
        if (*known != NONE && sample->time > 0 && isfinite(sample->time))
            *LIST_ADD(reading->trace->parts) = (struct part){(uint32_t)*known, sample->time};
    }
}

/* `serial` is that of the lane's last call. */
static void add_entry(struct reading *reading, const struct log_call *entry, uint32_t *serial)
{
    struct trace *trace = reading->trace;
    struct lane *lane = &trace->lanes.items[trace->lanes.count - 1];
    long site = segment_reader_index(reading->fold->reader, BLOCK_SITES, entry->site);
    if (site < 0 || !reading->spots[site] ||
        MAX(trace->actions.count, trace->calls.count) >= MOST_ENTRIES)
        return;
    bool has_earlier = lane->end_call > lane->first_call;
    int64_t began = time_at(reading, entry->began);
    int64_t ended = began + (int64_t)duration_of(reading, entry->length);
    if (has_earlier) {
        struct call *before = call_at(trace, lane->end_call - 1);
        if (began < before->began)
            return;
        before->ended = MIN(before->ended, began);
    }
    bool follows = has_earlier && entry->serial == *serial + 1;
    *serial = entry->serial;
    trace_add_call(trace, (struct call){began, ended, duration_of(reading, entry->work),
                                        duration_of(reading, entry->spent),
                                        .spot = reading->spots[site] - 1, .follows = follows,
                                        .is_first = !entry->serial, .is_vague = entry->is_vague,
                                        .is_in_window = entry->is_in_window});
    const struct log_operation *operations = (const void *)(entry + 1);
    for (size_t i = 0; i < entry->operations; i++)
        if (operations[i].kind < OP_NOTHING)
            trace_add_operation(trace, operations[i]);
    add_parts(reading, (const void *)(operations + entry->operations), entry->samples);
}

/* The log was being thinned as it was copied, or a checkpoint has left it out. */
static bool is_torn(const struct fold *fold)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_LOG); i++)
        if (((const struct segment_log *)fold_record(fold, BLOCK_LOG, i))->generation !=
            fold->reader->header->traffic.log_generation)
            return true;
    return false;
}

static void add_calls(struct reading *reading)
{
    uint32_t serial = 0;
    for (size_t i = 0; i < fold_count(reading->fold, BLOCK_LOG); i++) {
        const struct segment_log *block = fold_record(reading->fold, BLOCK_LOG, i);
        for (size_t at = 0; at + sizeof(struct log_call) <= block->used;) {
            const struct log_call *entry = (const void *)(block->entries + at);
            if ((at += log_entry_size(entry)) <= block->used)
                add_entry(reading, entry, &serial);
        }
    }
}

/* The times of a corrected run are not those at which its ranks met. */
void fold_log(struct fold *fold, void *trace)
{
    const struct segment_header *header = fold->reader->header;
    if (fold->wants_only_times || !header->world_size || header->count_plan.corrects_times)
        return;
    ((struct trace *)trace)->result = fold->result;
    struct reading reading = {fold, trace, clock_of(fold, trace),
                              .spots = NEW(uint32_t, fold_count(fold, BLOCK_SITES))};
    bool is_lost = is_torn(fold);
    LIST_EACH (caller, fold->reader->records[BLOCK_CALLER]) {
        trace_add_lane(trace, (struct lane){fold->process, time_at(&reading, header->global_begin),
                                            .heavy = duration_of(&reading, header->traffic.heavy),
                                            .is_main = caller->thread == header->main_thread,
                                            .is_lost = is_lost,
                                            .is_cut = is_lost || header->traffic.log_generation ||
                                                      header->full_shares >> SHARE_log & 1});
        add_spots(&reading, caller->thread);
        if (!is_lost)
            add_calls(&reading);
    }
    free(reading.spots);
    map_free(&reading.activities);
}
