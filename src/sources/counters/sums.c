#include "sources/counters/sums.h"

#include <stdlib.h>

#include "sources/counters/tables.h"

const struct event_label *event_labels(const struct analysis *analysis, const char *if_measured)
{
    const struct result *result = analysis->result;
    struct event_label *labels = analysis_new(analysis, result->events.count + 1, sizeof *labels);
    LIST_EACH (event, result->events)
        labels[event - result->events.items] =
            (struct event_label){event->name, source_of_event(event, if_measured)};
    return labels;
}

static struct event_sum *new_sums(const struct analysis *analysis, size_t rows)
{
    size_t count = rows * analysis->result->events.count;
    struct event_sum *sums = analysis_new(analysis, count, sizeof *sums);
    for (size_t i = 0; i < count; i++)
        sums[i] = (struct event_sum){NAN, NAN, DOUBT_NONE};
    return sums;
}

static void add_count(struct event_sum *sum, const struct result_event_count *part, double count)
{
    if (part->doubt) {
        sum->doubt = part->doubt;
    } else {
        sum->count = (isnan(sum->count) ? 0 : sum->count) + count;
        sum->running = fmin(sum->running, part->running);
    }
}

/* A thread that is neither the main one nor a worker takes no part in the main thread's visits if
 * it makes its own. */
static bool counts_for_region(const struct result *result, const struct result_meter *meter,
                              struct map *own_visits)
{
    const struct result_thread *thread = &result->threads.items[meter->thread];
    if (meter->region == GLOBAL_REGION && result->processes.items[thread->process].job == NONE)
        return false;
    return meter->region != NONE &&
           (meter->kind == METER_OWN ||
            (meter->kind == METER_COVERED &&
             (role_is_in_teams(thread->role) ||
              map_get(own_visits, KEY(meter->thread, meter->region)) == NONE)));
}

/* Several processes of a node may have watched its sockets; the one that saw most counts. */
static double news_of_socket(struct map *seen, const struct result *result,
                             const struct result_event_count *count)
{
    const struct result_meter *meter = &result->meters.items[count->meter];
    int64_t node = result->processes.items[result->threads.items[meter->thread].process].node;
    int64_t *largest = map_at(seen, KEY(node, meter->region, count->event, meter->kind));
    double before = *largest == NONE ? 0 : result->event_counts.items[*largest].count;
    if (!(count->count > before))
        return 0;
    *largest = count - result->event_counts.items;
    return count->count - before;
}

static void add_up_meters(const struct analysis *analysis, struct event_sums *sums)
{
    const struct result *result = analysis->result;
    size_t width = result->events.count;
    struct map own_visits = {0}, sockets = {0};
    sums->of_threads = new_sums(analysis, result->threads.count);
    sums->of_regions = new_sums(analysis, analysis->region == NONE ? result->regions.count : 2);
    LIST_EACH (meter, result->meters)
        if (meter->kind == METER_OWN)
            *map_at(&own_visits, KEY(meter->thread, meter->region)) = 1;
    LIST_EACH (count, result->event_counts) {
        const struct result_meter *meter = &result->meters.items[count->meter];
        int64_t place = region_place(analysis, meter->region);
        bool is_of_region = place != NONE && counts_for_region(result, meter, &own_visits);
        if (!selects_thread(analysis, meter->thread))
            continue;
        if (is_of_region)
            add_count(&sums->of_regions[place * width + count->event], count,
                      result->events.items[count->event].is_for_socket
                          ? news_of_socket(&sockets, result, count)
                          : count->count);
        if (meter->region == analysis->region && (is_of_region || meter->kind == METER_LIFE))
            add_count(&sums->of_threads[meter->thread * width + count->event], count, count->count);
    }
    map_free(&own_visits);
    map_free(&sockets);
}
ANALYSIS_PART(struct event_sums, event_sums_of, add_up_meters)

static struct event_figures figures_of(const struct analysis *analysis,
                                       const struct event_sum *sums, int64_t row,
                                       const struct event_label *labels)
{
    size_t width = analysis->result->events.count;
    double *counts = analysis_new(analysis, width, sizeof *counts);
    for (size_t i = 0; i < width; i++)
        counts[i] = sums[row * width + i].count;
    return (struct event_figures){counts, labels};
}

/* An event that never overflowed says nothing about functions. */
void add_events_to_functions(const struct analysis *analysis, struct hotspot_rows *rows)
{
    const struct result *result = analysis->result;
    size_t width = result->events.count;
    if (!width)
        return;
    bool *has_events = NEW(bool, result->functions.count);
    double *counts = analysis_new(analysis, result->functions.count * width, sizeof *counts);
    bool *was_sampled = NEW(bool, width);
    LIST_EACH (sample, result->event_samples) {
        was_sampled[sample->event] = true;
        int64_t function = result->contexts.items[sample->context].function;
        if (selects(analysis, sample->thread, sample->region_set)) {
            counts[function * width + sample->event] += sample->count;
            has_events[function] = true;
        }
    }
    add_functions_without_time(analysis, rows, has_events);
    free(has_events);
    const struct event_label *labels = event_labels(analysis, SAMPLED);
    for (size_t i = 0; i < width; i++) {
        const char *name = result->events.items[i].measure;
        enum measure measure =
            name && counts_of(analysis)->of ? measure_named(name) : MEASURE_COUNT;
        LIST_EACH (row, *rows) {
            double *own = &counts[row->function * width];
            if (!was_sampled[i])
                own[i] = measure != MEASURE_COUNT && row->work.instructions != NONE
                             ? measure_of(&row->counted.work, measure)
                             : NAN;
            row->events = (struct event_figures){own, labels};
        }
    }
    free(was_sampled);
}

void add_events_to_regions(const struct analysis *analysis, struct region_rows *rows)
{
    const struct event_label *labels = event_labels(analysis, MEASURED);
    for (size_t i = 0; analysis->result->events.count && i < rows->count; i++)
        rows->items[i].events =
            figures_of(analysis, event_sums_of(analysis)->of_regions, (int64_t)i, labels);
}

void add_events_to_threads(const struct analysis *analysis, struct thread_rows *rows)
{
    const struct event_label *labels = event_labels(analysis, MEASURED);
    for (size_t i = 0; analysis->result->events.count && i < rows->count; i++)
        rows->items[i].events =
            figures_of(analysis, event_sums_of(analysis)->of_threads, rows->items[i].id, labels);
}
