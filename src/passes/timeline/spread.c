#include "passes/timeline/spread.h"

#include <stdlib.h>

#include "analysis/events.h"
#include "analysis/hotspots.h"
#include "analysis/threads.h"
#include "sources/counters/tables.h"
#include "sources/timers/timer_listing.h"
#include "sources/timers/timers.h"

/* All metrics together get about this many pairs of figures, for all lanes. */
#define CELLS 100000
#define FEWEST_SERIES 12
#define MOST_SERIES 200

/* A function, a state or a timer. */
struct candidate {
    int64_t id;
    const char *name;
    double exclusive, inclusive;
};

struct spreading {
    const struct analysis *analysis;
    const struct lanes *lanes;
    struct spread spread;
    double *threads; /* the selected ones of each bar, and then all */
    size_t most_series;

    /* For the metric in hand. */
    struct spread_metric *metric;
    LIST(struct candidate) candidates;
    int64_t *series_of; /* by id: its place plus 1, or 0 */
    uint64_t *last_path, paths;
};

static double *new_figures(struct spreading *work)
{
    return analysis_new(work->analysis, work->spread.bars + 1, sizeof(double));
}

static int compare_exclusive(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)b)->exclusive,
                   ((const struct candidate *)a)->exclusive);
}

static int compare_inclusive(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)b)->inclusive,
                   ((const struct candidate *)a)->inclusive);
}

/* Most series go to the heaviest candidates, and the rest to the heaviest callers. */
static void begin(struct spreading *work, struct spread_metric metric, size_t ids, bool has_callers,
                  bool keeps_order)
{
    struct candidate *candidates = work->candidates.items;
    size_t count = work->candidates.count, heavy = MIN(count, work->most_series * 3 / 4);
    if (!keeps_order)
        LIST_SORT(work->candidates, compare_exclusive);
    if (has_callers)
        list_sort(candidates + heavy, count - heavy, sizeof *candidates, compare_inclusive);
    metric.count = MIN(count, work->most_series);
    metric.folded = count - metric.count;
    metric.series = analysis_new(work->analysis, metric.count, sizeof *metric.series);
    metric.total = new_figures(work);
    work->series_of = NEW(int64_t, ids);
    for (size_t i = 0; i < metric.count; i++) {
        metric.series[i] = (struct series){candidates[i].name, candidates[i].id, new_figures(work),
                                           has_callers ? new_figures(work) : NULL};
        work->series_of[candidates[i].id] = (int64_t)i + 1;
    }
    *(work->metric = LIST_ADD(work->spread.metrics)) = metric;
}

static void end(struct spreading *work)
{
    work->spread.metrics.count -= !(work->metric->total[work->spread.bars] > 0);
    work->candidates.count = 0;
    free(work->series_of);
}

static void add_figure(struct spreading *work, double *figures, int64_t thread, double amount)
{
    int64_t lane = lane_of(work->lanes, thread);
    if (lane == NONE)
        return;
    size_t bar = (size_t)lane - work->spread.first_lane;
    figures[bar] += amount / work->threads[bar];
    figures[work->spread.bars] += amount / work->threads[work->spread.bars];
}

static struct series *series_of(const struct spreading *work, int64_t id)
{
    return work->series_of[id] ? &work->metric->series[work->series_of[id] - 1] : NULL;
}

static void add_exclusive(struct spreading *work, int64_t id, int64_t thread, double amount)
{
    struct series *series = series_of(work, id);
    if (series)
        add_figure(work, series->exclusive, thread, amount);
    add_figure(work, work->metric->total, thread, amount);
}

/* A function that is on a path twice gets its amount once. */
static void add_path(struct spreading *work, int64_t leaf, int64_t thread, double amount)
{
    const struct result_context *contexts = work->analysis->result->contexts.items;
    add_exclusive(work, contexts[leaf].function, thread, amount);
    work->paths++;
    for (int64_t at = leaf; at != NONE; at = contexts[at].parent) {
        int64_t place = work->series_of[contexts[at].function];
        if (place && work->last_path[place] != work->paths)
            add_figure(work, work->metric->series[place - 1].inclusive, thread, amount);
        work->last_path[place] = work->paths;
    }
}

static void propose(struct spreading *work, const struct hotspot_row *function, double exclusive,
                    double inclusive)
{
    if (exclusive > 0 || inclusive > 0)
        *LIST_ADD(work->candidates) =
            (struct candidate){function->function, function->place.function, exclusive, inclusive};
}

static void spread_cpu_time(struct spreading *work)
{
    const struct analysis *analysis = work->analysis;
    LIST_EACH (function, *functions_of(analysis))
        propose(work, function, function->self.cpu, function->total_s);
    begin(work, (struct spread_metric){"CPU time", SAMPLED, .is_time = true},
          analysis->result->functions.count, true, true);
    LIST_EACH (sample, analysis->result->samples)
        if (selects(analysis, sample->thread, sample->region_set))
            add_path(work, sample->context, sample->thread, seconds(sample->cpu));
    end(work);
}

static void spread_states(struct spreading *work)
{
    const struct thread_rows *threads = threads_of(work->analysis);
    for (int state = 0; state < SHOWN_STATE_COUNT; state++) {
        bool occurs = state == SHOWN_ON_CPU;
        LIST_EACH (thread, *threads)
            occurs |= shown_times_of(thread).of[state] > 0;
        if (occurs)
            *LIST_ADD(work->candidates) =
                (struct candidate){state, shown_state_name(work->analysis, state), 0, 0};
    }
    begin(work,
          (struct spread_metric){"Time by state", MEASURED, .is_time = true, .is_of_states = true},
          SHOWN_STATE_COUNT, false, true);
    LIST_EACH (thread, *threads) {
        struct state_times times = shown_times_of(thread);
        for (int state = 0; state < SHOWN_STATE_COUNT; state++)
            add_exclusive(work, state, thread->id, times.of[state]);
    }
    end(work);
}

/* Bytes are no measure, and go by MEASURE_COUNT. */
static double amount_of(const struct work *done, enum measure measure)
{
    return measure == MEASURE_COUNT ? (double)work_bytes(done) : measure_of(done, measure);
}

static void spread_work(struct spreading *work, const char *name, enum measure measure)
{
    const struct analysis *analysis = work->analysis;
    const struct result *result = analysis->result;
    LIST_EACH (function, *functions_of(analysis))
        propose(work, function, amount_of(&function->counted.work, measure), 0);
    begin(work,
          (struct spread_metric){name, measure_is_simulated(measure) ? SIMULATED : COUNTED,
                                 .is_time = false},
          result->functions.count, false, false);
    LIST_EACH (row, result->work)
        if (selects(analysis, row->thread, row->region_set))
            add_exclusive(work, result->contexts.items[row->context].function, row->thread,
                          amount_of(&row->work, measure));
    end(work);
}

static void spread_event(struct spreading *work, const struct result_event *event)
{
    const struct analysis *analysis = work->analysis;
    const struct result *result = analysis->result;
    int64_t id = event - result->events.items;
    LIST_EACH (function, *functions_of(analysis))
        propose(work, function, fmax(function->events.counts[id], 0), function->total_s);
    begin(work, (struct spread_metric){event->name, SAMPLED, .is_time = false},
          result->functions.count, true, false);
    LIST_EACH (sample, result->event_samples)
        if (sample->event == id && selects(analysis, sample->thread, sample->region_set))
            add_path(work, sample->context, sample->thread, fmax(sample->count, 0));
    end(work);
}

/* The rows of one metric, of which the means come first. */
static void spread_timers(struct spreading *work, const struct timer_row *rows, size_t count,
                          bool of_calls)
{
    struct map ids = {0};
    size_t means = 0;
    for (; means < count && rows[means].id == NONE; means++) {
        const struct timer_row *row = &rows[means];
        *map_at(&ids, TEXT_KEY(row->name, row->place.line)) = (int64_t)means;
        *LIST_ADD(work->candidates) = (struct candidate){
            (int64_t)means, row->name, of_calls ? row->calls : row->exclusive, row->inclusive};
    }
    const char *name =
        analysis_text(work->analysis, "Timers, whole run: %s", of_calls ? "calls" : rows->metric);
    begin(work, (struct spread_metric){name, MEASURED, .is_time = rows->unit && !of_calls}, means,
          !of_calls, false);
    for (const struct timer_row *row = rows + means; row < rows + count; row++) {
        int64_t id = map_get(&ids, TEXT_KEY(row->name, row->place.line));
        if (id == NONE)
            continue;
        add_exclusive(work, id, row->id, of_calls ? row->calls : row->exclusive);
        if (series_of(work, id) && !of_calls)
            add_figure(work, series_of(work, id)->inclusive, row->id, row->inclusive);
    }
    end(work);
    map_free(&ids);
}

static void spread_all_timers(struct spreading *work)
{
    struct table table = *analysis_get(work->analysis, &timers_view);
    const struct timer_row *rows = table.rows;
    for (size_t first = 0, last = 0; first < table.count; first = last) {
        while (last < table.count && rows[last].metric == rows[first].metric)
            last++;
        spread_timers(work, rows + first, last - first, false);
        if (!first)
            spread_timers(work, rows, last, true);
    }
}

/* The selected lanes lie together. */
static void find_bars(struct spreading *work)
{
    size_t threads = work->analysis->result->threads.count, first = SIZE_MAX, last = 0;
    double *counts = analysis_new(work->analysis, work->lanes->list.count + 1, sizeof *counts),
           all = 0;
    for (size_t thread = 0; thread < threads; thread++) {
        int64_t lane = lane_of(work->lanes, (int64_t)thread);
        if (lane == NONE || !selects_thread(work->analysis, (int64_t)thread))
            continue;
        first = MIN(first, (size_t)lane);
        last = MAX(last, (size_t)lane);
        double weight = (double)result_thread_weight(work->analysis->result, (int64_t)thread);
        counts[lane] += weight;
        all += weight;
    }
    work->spread.first_lane = all ? first : 0;
    work->spread.bars = all ? last - first + 1 : 0;
    work->threads = counts + work->spread.first_lane;
    work->threads[work->spread.bars] = all;
}

struct spread spread_of(const struct analysis *analysis, const struct lanes *lanes)
{
    const struct result *result = analysis->result;
    size_t metrics =
        (1 + result->events.count) * (1 + !!result->timers.count) + 2 * !!counts_of(analysis)->of;
    uint64_t last_path[MOST_SERIES + 1] = {0};
    struct spreading work = {analysis, lanes, .last_path = last_path};
    work.most_series =
        CLAMP(CELLS / metrics / MAX(lanes->list.count, 1), FEWEST_SERIES, MOST_SERIES);
    find_bars(&work);
    spread_cpu_time(&work);
    spread_states(&work);
    if (counts_of(analysis)->of) {
        spread_work(&work, "FLOPs", measure_named("flops"));
        spread_work(&work, "Instructions", measure_named("instructions"));
        spread_work(&work, "Bytes", MEASURE_COUNT);
    }
    LIST_EACH (event, result->events) {
        const char *reason = NULL;
        enum measure measure = event->measure ? measure_named(event->measure) : MEASURE_COUNT;
        if (event != metric_named(result, event->name, &reason))
            continue;
        if (measure != MEASURE_COUNT && counts_of(analysis)->of)
            spread_work(&work, event->name, measure);
        else
            spread_event(&work, event);
    }
    spread_all_timers(&work);
    free(work.candidates.items);
    return work.spread;
}
