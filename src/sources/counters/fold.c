/* What the events counted in each thread, region and marker. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "merge/fold.h"
#include "merge/review.h"
#include "sources/counters/counters.h"
#include "sources/counters/records.h"
#include "sources/counters/tables.h"

static bool are_zero(const struct fold *fold, const uint64_t *words)
{
    for (size_t i = 0; i < fold->plan->word_count; i++)
        if (words[i])
            return false;
    return true;
}

/* A socket's events are those of the thread that read them; the others have no row. */
static void add_meter(struct fold *fold, struct result_meter meter, const uint64_t *words)
{
    int64_t id = (int64_t)fold->result->meters.count;
    *LIST_ADD(fold->result->meters) = meter;
    for (size_t i = 0; i < fold->plan->events.count; i++) {
        const struct result_event *event = &fold->result->events.items[fold->event_ids[i]];
        struct event_value value = fold_event_value(fold, i, words);
        bool is_idle = value.doubt == DOUBT_NOT_OPEN &&
                       (event->is_for_socket ||
                        (meter.kind != METER_MARKER && fold->plan->header.flags & PLAN_SWITCHES));
        if (value.doubt != DOUBT_UNAVAILABLE && !is_idle &&
            (meter.group == NONE || meter.group == event->group))
            *LIST_ADD(fold->result->event_counts) =
                (struct result_event_count){id, fold->event_ids[i], value.doubt, value.count,
                                            value.doubt ? NAN : value.running};
    }
}

static const struct segment_thread *thread_at(const struct fold *fold, uint32_t offset)
{
    return segment_reader_get(fold->reader, BLOCK_THREAD, offset);
}

static struct result_meter meter_of(const struct fold *fold, uint32_t thread, enum meter_kind kind,
                                    int64_t region)
{
    return (struct result_meter){fold_thread_id(fold, thread),      kind, region, NONE,
                                 thread_at(fold, thread)->last_cpu, NONE, NONE,   NONE};
}

/* Rows of words by thread and region. */
struct covered {
    struct map positions;
    LIST(struct result_meter) meters;
    LIST(uint64_t *) rows;
};

static void cover(struct fold *fold, struct covered *covered, uint32_t thread, int64_t region,
                  const uint64_t *words)
{
    int64_t *position = map_at(&covered->positions, KEY(thread, region));
    if (*position == NONE || !covered->rows.items) {
        *position = (int64_t)covered->rows.count;
        *LIST_ADD(covered->meters) = meter_of(fold, thread, METER_COVERED, region);
        *LIST_ADD(covered->rows) = NEW(uint64_t, fold->plan->word_count);
    }
    for (size_t i = 0; i < fold->plan->word_count; i++)
        covered->rows.items[*position][i] += words[i];
}

static void cover_set(struct fold *fold, struct covered *covered, uint32_t thread, uint32_t set,
                      const uint64_t *words)
{
    if (!thread_at(fold, thread) || are_zero(fold, words))
        return;
    for (const struct segment_region *region; (region = segment_set_pop(fold->reader, &set));)
        cover(fold, covered, thread, fold_region_id(fold, region), words);
    if (set == REGION_SET_GLOBAL || !fold->reader->header->global_begin)
        cover(fold, covered, thread, GLOBAL_REGION, words);
}

static void add_lives_and_covered(struct fold *fold)
{
    struct covered covered = {0};
    for (size_t i = 0; i < fold_count(fold, BLOCK_CREDITS); i++) {
        const struct segment_credit *credit = fold_record(fold, BLOCK_CREDITS, i);
        cover_set(fold, &covered, credit->thread, credit->set,
                  segment_words(fold->reader, credit->words, 0));
    }
    LIST_EACH (record, fold->reader->records[BLOCK_THREAD]) {
        const struct segment_thread *thread = thread_at(fold, record->offset);
        const uint64_t *credited = segment_words(fold->reader, thread->words, ROW_CREDITED);
        uint64_t words[MOST_WORDS];
        segment_thread_words(fold->reader, thread, words);
        if (!are_zero(fold, words) || thread == fold_main_thread(fold))
            add_meter(fold, meter_of(fold, record->offset, METER_LIFE, NONE), words);
        for (size_t i = 0; i < fold->plan->word_count; i++)
            words[i] = (uint64_t)MAX((int64_t)(words[i] - credited[i]), 0);
        cover_set(fold, &covered, record->offset, fold->reader->header->region_set, words);
    }
    for (size_t i = 0; i < covered.rows.count; i++) {
        add_meter(fold, covered.meters.items[i], covered.rows.items[i]);
        free(covered.rows.items[i]);
    }
    map_free(&covered.positions);
    free(covered.meters.items);
    free(covered.rows.items);
}

static int64_t region_at(const struct fold *fold, uint32_t offset)
{
    return fold_region_id(fold, segment_reader_get(fold->reader, BLOCK_REGIONS, offset));
}

static void add_own_visits(struct fold *fold, const struct segment_visits *visits)
{
    const struct segment_thread *thread = thread_at(fold, visits->thread);
    const uint64_t *sums = segment_words(fold->reader, visits->words, 0);
    uint64_t words[MOST_WORDS] = {0};
    if (!thread || region_at(fold, visits->region) == NONE)
        return;
    if (visits->is_metered)
        segment_thread_words(fold->reader, thread, words);
    for (size_t i = 0; i < fold->plan->word_count; i++)
        words[i] += sums[i];
    if (!are_zero(fold, words))
        add_meter(fold, meter_of(fold, visits->thread, METER_OWN, region_at(fold, visits->region)),
                  words);
}

static void add_marker(struct fold *fold, struct segment_record record)
{
    const struct segment_marker *marker = fold_at(fold, record);
    struct result_meter meter =
        meter_of(fold, record.thread, METER_MARKER, region_at(fold, marker->region));
    if (meter.region == NONE || !marker->calls || marker->group >= fold->plan->groups.count)
        return;
    meter.group = fold->group_ids[marker->group];
    meter.cpu = marker->cpu;
    meter.calls = (int64_t)marker->calls;
    meter.time = fold_nanoseconds(fold, marker->ticks);
    meter.began = fold->result->processes.items[fold->process].started +
                  fold_nanoseconds(
                      fold, ticks_between(fold->reader->header->start.tick, marker->first_began));
    add_meter(fold, meter, segment_words(fold->reader, marker->words, 0));
}

static void add_meters(struct fold *fold)
{
    add_lives_and_covered(fold);
    for (size_t i = 0; i < fold_count(fold, BLOCK_VISITS); i++)
        add_own_visits(fold, fold_record(fold, BLOCK_VISITS, i));
    LIST_EACH (record, fold->reader->records[BLOCK_MARKERS])
        add_marker(fold, *record);
}

/* A sample is scaled as its thread's whole count of that slot is. */
static void add_overflow(struct fold *fold, struct map *rows, struct segment_record record)
{
    const struct segment_overflow *overflow = fold_at(fold, record);
    const struct segment_tally *tally =
        segment_reader_get(fold->reader, BLOCK_TALLIES, overflow->tally);
    const struct plan *plan = fold->plan;
    uint64_t words[MOST_WORDS];
    segment_thread_words(fold->reader, thread_at(fold, record.thread), words);
    for (size_t index = 0; tally && index < plan->events.count; index++) {
        const struct plan_event *event = &plan->events.items[index];
        struct event_value whole = plan_value(plan, event, words);
        for (uint64_t i = 0; !whole.doubt && i < event->term_count; i++) {
            const struct plan_term *term = &plan->terms.items[event->first_term + i];
            if (term->slot != overflow->slot || term->is_duration)
                continue;
            struct result_event_sample key = {
                fold_thread_id(fold, record.thread), fold_tally_context(fold, tally),
                fold_region_set(fold, tally->sets), fold->event_ids[index], 0};
            LIST_AT(fold->result->event_samples, rows,
                    KEY(key.thread, key.context, key.region_set, key.event), key)
                ->count += term->factor * (double)overflow->count / whole.running;
        }
    }
}

/* A group's first process gives its formulas. */
static void add_metrics(struct fold *fold, int64_t *groups_seen)
{
    PLAN_EACH (metric, fold->plan->metrics)
        if (fold->group_ids[metric->group] >= *groups_seen)
            *LIST_ADD(fold->result->metrics) =
                (struct result_metric){text_valid(metric->label), text_valid(metric->formula),
                                       fold->group_ids[metric->group]};
    *groups_seen = (int64_t)fold->result->groups.count;
}

void fold_events(struct fold *fold, void *groups_seen)
{
    struct map rows = {0};
    LIST_EACH (record, fold->reader->records[BLOCK_OVERFLOWS])
        add_overflow(fold, &rows, *record);
    map_free(&rows);
    if (fold->plan->groups.count) {
        add_metrics(fold, groups_seen);
        add_meters(fold);
    }
}

void review_events(const struct review *review, void *unused)
{
    (void)unused;
    struct result *result = review->result;
    bool is_impossible = false;
    LIST_EACH (count, result->event_counts)
        is_impossible |= count->doubt == DOUBT_IMPOSSIBLE &&
                         result->meters.items[count->meter].kind != METER_COVERED;
    if (is_impossible)
        result_warn(result, WARNING("impossible_counts"),
                    "Some counters gave values that no CPU can have, as under a faulty hypervisor. "
                    "Those are n/a.");
}
