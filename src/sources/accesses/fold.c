/* The simulated caches. Where they saw only windows, each line's misses per access are carried over
 * to all its accesses, which were counted. */
#include <math.h>
#include <stdlib.h>

#include "sources/accesses/fold.h"
#include "sources/accesses/records.h"

#define ANY (-2)

struct traffic_sums {
    struct map by_context, by_code;
    LIST(struct traffic) sums;
};

static void add_to(struct traffic_sums *sums, struct map *map, struct map_key key,
                   const struct traffic *part)
{
    struct traffic *sum = LIST_AT(sums->sums, map, key, {0});
    sum->accesses += part->accesses;
    sum->lookups += part->lookups;
    sum->filling += part->filling;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        sum->misses[level] += part->misses[level];
        sum->unsure[level] += part->unsure[level];
        sum->write_backs[level] += part->write_backs[level];
    }
}

static void add_record(struct fold *fold, struct traffic_sums *sums,
                       const struct segment_traffic *record)
{
    int64_t context = catalogue_frame(fold->catalogue, NONE, fold_location(fold, &record->code));
    int64_t set = fold_region_set(fold, record->sets);
    add_to(sums, &sums->by_code, KEY(record->code.module, (int64_t)record->code.address),
           &record->traffic);
    add_to(sums, &sums->by_context, KEY(context, ANY, ANY), &record->traffic);
    add_to(sums, &sums->by_context, KEY(context, set, ANY), &record->traffic);
    if (fold->reader->header->count_plan.tracing == TRACING_ALL)
        add_to(sums, &sums->by_context, KEY(context, set, fold_thread_id(fold, record->thread)),
               &record->traffic);
}

static const struct traffic *traffic_for(struct traffic_sums *sums, const struct result_work *row)
{
    struct map_key keys[] = {KEY(row->context, row->region_set, row->thread),
                             KEY(row->context, row->region_set, ANY), KEY(row->context, ANY, ANY)};
    for (size_t i = 0; sums->sums.items && i < LENGTH(keys); i++) {
        int64_t known = map_get(&sums->by_context, keys[i]);
        if (known != NONE && sums->sums.items[known].accesses)
            return &sums->sums.items[known];
    }
    return NULL;
}

struct estimate {
    double misses[CACHE_LEVELS], write_backs[CACHE_LEVELS], doubts[CACHE_LEVELS];
};

/* Lookups in sets that were still filling are taken to fare as those in full ones did. Their hits
 * must stay out of that rate: each unsure miss of a stream is followed by several. */
static struct estimate estimate_of(const struct traffic *seen)
{
    struct estimate estimate = {0};
    double lookups = (double)seen->lookups, weight = 1;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        double sure = (double)seen->misses[level], unsure = (double)seen->unsure[level];
        double filling = level ? unsure : (double)seen->filling;
        double rate = sure ? sure / MAX(lookups - filling, sure) : 0;
        double misses = weight * (sure + MIN(unsure, filling * rate));
        bool is_doubtful = unsure > MAX(lookups - unsure, sure);
        estimate.misses[level] = misses;
        /* A miss that is added pushes out at most one line. */
        double write_backs = (double)seen->write_backs[level];
        estimate.write_backs[level] =
            weight * write_backs +
            (sure ? (misses - weight * sure) * MIN(write_backs / sure, 1) : 0);
        estimate.doubts[level] = MAX(is_doubtful ? weight * (sure + unsure) - misses : 0,
                                     level ? estimate.doubts[level - 1] : 0);
        lookups = sure + unsure;
        weight = lookups ? misses / lookups : weight;
    }
    return estimate;
}

static int64_t whole(double count)
{
    return llround(MIN(count, 0x1p62));
}

static void add_estimate(struct work *work, const struct traffic *seen)
{
    struct estimate estimate = estimate_of(seen);
    double scale = (double)work->of[WORK_TRACEABLE] / (double)seen->accesses;
    work->of[WORK_SIMULATED] = work->of[WORK_TRACEABLE];
    for (int level = 0; level < CACHE_LEVELS; level++) {
        work->of[WORK_MISSES + level] = whole(scale * estimate.misses[level]);
        work->of[WORK_WRITE_BACKS + level] = whole(scale * estimate.write_backs[level]);
        work->of[WORK_DOUBTS + level] = whole(scale * estimate.doubts[level]);
    }
}

double traffic_miss_rate(struct traffic_sums *sums, const struct code *code)
{
    int64_t known = map_get(&sums->by_code, KEY(code->module, (int64_t)code->address));
    const struct traffic *seen = known == NONE ? NULL : &sums->sums.items[known];
    return seen && seen->lookups ? estimate_of(seen).misses[0] / (double)seen->lookups : NAN;
}

static void add_to_work(struct fold *fold, struct traffic_sums *sums)
{
    struct result *result = fold->result;
    for (struct result_work *row = result->work.items + fold->first_work;
         row < result->work.items + result->work.count; row++) {
        int64_t kind = result->functions.items[result->contexts.items[row->context].function].kind;
        if (function_is_runtime(kind))
            continue;
        row->work.of[WORK_TRACEABLE] = work_accesses(&row->work);
        const struct traffic *seen = traffic_for(sums, row);
        if (seen)
            add_estimate(&row->work, seen);
    }
}

void fold_traces(struct fold *fold, void *unused)
{
    (void)unused;
    const struct segment_header *header = fold->reader->header;
    const uint32_t *lines = header->traces.cache_lines;
    struct traffic_sums sums = {0};
    if (fold->wants_only_times || !lines[0] || !fold_main_thread(fold) ||
        !header->count_plan.tracing || header->count_plan.tracing >= TRACING_COUNT)
        return;
    *LIST_ADD(fold->result->traces) = (struct result_trace){
        fold_thread_id(fold, header->main_thread),
        header->count_plan.tracing,
        header->traces.windows,
        (int64_t)MIN(header->traces.instructions, INT64_MAX),
        {(int64_t)lines[0] * CACHE_LINE, (int64_t)lines[1] * CACHE_LINE,
         (int64_t)lines[2] * CACHE_LINE},
    };
    for (size_t i = 0; i < fold_count(fold, BLOCK_TRAFFIC); i++) {
        const struct segment_traffic *record = fold_record(fold, BLOCK_TRAFFIC, i);
        if (segment_reader_get(fold->reader, BLOCK_THREAD, record->thread))
            add_record(fold, &sums, record);
    }
    add_to_work(fold, &sums);
    fold_dependences(fold);
    fold_accesses(fold, &sums);
    map_free(&sums.by_context);
    map_free(&sums.by_code);
    free(sums.sums.items);
}
