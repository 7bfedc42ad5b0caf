/* Events by region, thread and function. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"

#define LONGEST_HEADING 16

const char *source_of_event(const struct result_event *event, const char *if_measured)
{
    bool is_simulated = event->measure && measure_is_simulated(measure_named(event->measure));
    const char *sources[EVENT_SOURCE_COUNT] = {NULL, if_measured,
                                               is_simulated ? SIMULATED : COUNTED};
    return sources[event->source];
}

static struct event_label *labels_of(struct analysis *analysis, const char *if_measured)
{
    const struct result *result = analysis->result;
    struct event_label *labels = analysis_new(analysis, result->events.count + 1, sizeof *labels);
    LIST_EACH (event, result->events)
        labels[event - result->events.items] =
            (struct event_label){event->name, source_of_event(event, if_measured)};
    return labels;
}

static struct event_sum *new_sums(struct analysis *analysis, size_t rows)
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
             (thread->role != ROLE_OTHER ||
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

static struct event_sum *add_up_meters(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    size_t width = result->events.count;
    struct event_sum *of_threads = new_sums(analysis, result->threads.count);
    struct map own_visits = {0}, sockets = {0};
    analysis->region_events = new_sums(analysis, result->regions.count);
    LIST_EACH (meter, result->meters)
        if (meter->kind == METER_OWN)
            *map_at(&own_visits, KEY(meter->thread, meter->region)) = 1;
    LIST_EACH (count, result->event_counts) {
        const struct result_meter *meter = &result->meters.items[count->meter];
        bool is_of_region = counts_for_region(result, meter, &own_visits);
        if (!selects_thread(analysis, meter->thread))
            continue;
        if (is_of_region)
            add_count(&analysis->region_events[meter->region * width + count->event], count,
                      result->events.items[count->event].is_for_socket
                          ? news_of_socket(&sockets, result, count)
                          : count->count);
        if (meter->region == analysis->region && (is_of_region || meter->kind == METER_LIFE))
            add_count(&of_threads[meter->thread * width + count->event], count, count->count);
    }
    map_free(&own_visits);
    map_free(&sockets);
    return of_threads;
}

static struct event_figures figures_of(struct analysis *analysis, const struct event_sum *sums,
                                       int64_t row, const struct event_label *labels)
{
    size_t width = analysis->result->events.count;
    double *counts = analysis_new(analysis, width, sizeof *counts);
    for (size_t i = 0; i < width; i++)
        counts[i] = sums[row * width + i].count;
    return (struct event_figures){counts, labels};
}

/* An event that never overflowed says nothing about functions. */
static void add_functions(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    size_t width = result->events.count;
    double *counts = analysis_new(analysis, result->functions.count * width, sizeof *counts);
    bool *was_sampled = NEW(bool, width);
    LIST_EACH (sample, result->event_samples) {
        was_sampled[sample->event] = true;
        if (selects(analysis, sample->thread, sample->region_set))
            counts[result->contexts.items[sample->context].function * width + sample->event] +=
                sample->count;
    }
    const struct event_label *labels = labels_of(analysis, SAMPLED);
    for (size_t i = 0; i < width; i++) {
        const char *name = result->events.items[i].measure;
        enum measure measure = name && analysis->counts ? measure_named(name) : MEASURE_COUNT;
        LIST_EACH (row, analysis->functions) {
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

void analyse_events(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    if (!result->events.count)
        return;
    const struct event_sum *of_threads = add_up_meters(analysis);
    const struct event_label *labels = labels_of(analysis, MEASURED);
    LIST_EACH (row, analysis->regions)
        row->events = figures_of(analysis, analysis->region_events, row->id, labels);
    LIST_EACH (row, analysis->threads)
        row->events = figures_of(analysis, of_threads, row->id, labels);
    add_functions(analysis);
    if (result->runs.items->kind != RUN_COUNTED && result_counts_events(result))
        LIST_ADD(analysis->warnings)->text = PERTURBED;
}

/* The table by function has a column for each event. */
struct function_events {
    const char *name;
    double order, counts[];
};

static int compare_by_order(const void *left, const void *right)
{
    const struct function_events *a = left, *b = right;
    return a->order != b->order ? COMPARE(b->order, a->order) : strcmp(a->name, b->name);
}

/* A long name gives way to a number, which the legend explains. */
static struct column *event_columns(struct analysis *analysis, const char **legend)
{
    const struct result *result = analysis->result;
    const struct event_label *labels = labels_of(analysis, SAMPLED);
    struct column *columns = analysis_new(analysis, result->events.count + 3, sizeof *columns),
                  *column = columns;
    struct map seen = {0};
    *column++ = (struct column){"name", "Function", COLUMN_NAME,
                                offsetof(struct function_events, name), NULL};
    *legend = "Each function's own. Counted events are exact; others are sampled as they overflow.";
    for (size_t i = 0; i < result->events.count; i++) {
        const char *heading = labels[i].name;
        if (!labels[i].source || ++*map_at(&seen, TEXT_KEY(heading, 0)))
            continue;
        if (strlen(heading) > LONGEST_HEADING) {
            heading = analysis_text(analysis, "(%td)", column - columns);
            *legend = analysis_text(analysis, "%s %s %s", *legend, heading, labels[i].name);
        }
        *column++ = (struct column){labels[i].name, heading, COLUMN_NUMBER,
                                    offsetof(struct function_events, counts) + i * sizeof(double),
                                    labels[i].source};
    }
    map_free(&seen);
    return columns;
}

/* By the first event that has a value. */
struct table events_table(struct analysis *analysis)
{
    size_t width = analysis->result->events.count;
    struct table table = {
        "events", .row_size = sizeof(struct function_events) + width * sizeof(double),
        .when_empty = width ? "No event was sampled or counted by function; see the counters view."
                            : NO_EVENTS};
    char *rows = analysis_new(analysis, analysis->functions.count, table.row_size);
    LIST_EACH (function, analysis->functions) {
        struct function_events *row = (void *)(rows + table.count * table.row_size);
        *row = (struct function_events){function->place.function, NAN};
        for (size_t i = width; i--;) {
            row->counts[i] = function->events.counts[i];
            row->order = isnan(row->counts[i]) ? row->order : row->counts[i];
        }
        table.count += !isnan(row->order);
    }
    list_sort(rows, table.count, table.row_size, compare_by_order);
    table.rows = rows;
    table.columns = event_columns(analysis, &table.legend);
    return table;
}
