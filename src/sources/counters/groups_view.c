/* Each region's groups: their events, and their metrics. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "screen/screen.h"
#include "sources/counters/counters.h"
#include "sources/counters/sums.h"
#include "sources/counters/tables.h"

#define TIME 0 /* among the variables */

/* An event or a metric of a group, in a region. */
struct counter_row {
    const char *region, *group, *name, *kind, *counter, *source, *note;
    double value, running;
};

typedef LIST(struct counter_row) counter_list;

static const char *note_on(const struct analysis *analysis, const struct result_event *event,
                           const struct event_sum *sum)
{
    if (event->reason)
        return event->reason;
    if (isnan(sum->count))
        return doubt_text(sum->doubt ? sum->doubt : DOUBT_NOT_OPEN);
    if (sum->doubt)
        return analysis_text(analysis, "partial: in some threads %s", doubt_text(sum->doubt));
    if (sum->running < 1)
        return analysis_text(analysis, "scaled up from as little as %.0f%% of the time",
                             floor(100 * sum->running));
    if (event->is_for_socket)
        return "of whole sockets";
    return event->source == EVENT_MEASURED && result_counts_events(analysis->result)
               ? "perturbed by counting"
               : NULL;
}

/* A metric depends on the variables without which it is undefined. */
static bool uses(const char *formula, struct formula_variable *variables, size_t count,
                 size_t index)
{
    double value = variables[index].value;
    variables[index].value = NAN;
    bool is_used = formula_evaluate(formula, variables, count).missing == &variables[index];
    variables[index].value = value;
    return is_used;
}

/* It would be no higher had the time been longer. */
static bool is_rate(const char *formula, struct formula_variable *variables, size_t count)
{
    double value = formula_evaluate(formula, variables, count).value;
    variables[TIME].value *= 2;
    bool falls = formula_evaluate(formula, variables, count).value <= value;
    variables[TIME].value /= 2;
    return falls;
}

/* The rows of the group's events are the last but the metrics', from `first` on. */
static void add_metric(const struct analysis *analysis, counter_list *rows,
                       const struct result_metric *metric, struct formula_variable *variables,
                       size_t count, size_t first)
{
    struct formula_outcome outcome = formula_evaluate(metric->formula, variables, count);
    struct counter_row row = rows->items[first];
    row = (struct counter_row){
        row.region, row.group, metric->label, "metric", .value = outcome.value, .running = NAN};
    if (outcome.missing) {
        size_t index = (size_t)(outcome.missing - variables);
        row.note = analysis_text(analysis, "needs %s",
                                 index < FORMULA_SETTINGS
                                     ? outcome.missing->name
                                     : rows->items[first + index - FORMULA_SETTINGS].name);
    } else if (isnan(outcome.value)) {
        row.note = "its formula is undefined here, as by a division by 0";
    }
    for (size_t i = FORMULA_SETTINGS; !isnan(outcome.value) && i < count; i++) {
        const struct counter_row *event = &rows->items[first + i - FORMULA_SETTINGS];
        if (uses(metric->formula, variables, count, i)) {
            if (!row.source || strcmp(row.source, SIMULATED) != 0)
                row.source = event->source;
            row.running = fmin(row.running, event->running);
        }
    }
    if (!isnan(outcome.value) && result_counts_events(analysis->result) &&
        uses(metric->formula, variables, count, TIME))
        row.note =
            is_rate(metric->formula, variables, count) ? "a lower bound" : "perturbed by counting";
    else if (row.running < 1)
        row.note = "from scaled events";
    if (!isnan(outcome.value) && !row.source)
        row.source = MEASURED;
    *LIST_ADD(*rows) = row;
}

static double real_or_nan(int64_t number)
{
    return number == NONE ? NAN : (double)number;
}

static void add_group(const struct analysis *analysis, counter_list *rows,
                      const struct region_row *region, int64_t id)
{
    const struct result *result = analysis->result;
    const struct result_group *group = &result->groups.items[id];
    struct formula_variable *variables =
        NEW(struct formula_variable, FORMULA_SETTINGS + result->events.count);
    size_t count = FORMULA_SETTINGS, first = rows->count;
    formula_set(variables, (struct formula_setting){region->elapsed_s, real_or_nan(group->clock_hz),
                                                    real_or_nan(group->sockets),
                                                    real_or_nan(group->numa_nodes)});
    for (size_t i = 0; i < result->events.count; i++) {
        const struct result_event *event = &result->events.items[i];
        const struct event_sum *sum =
            &event_sums_of(analysis)
                 ->of_regions[region_place(analysis, region->id) * result->events.count + i];
        if (event->group != id)
            continue;
        variables[count++] = (struct formula_variable){event->counter, sum->count};
        *LIST_ADD(*rows) =
            (struct counter_row){region->name,
                                 group->name,
                                 event->name,
                                 "event",
                                 event->counter,
                                 isnan(sum->count) ? NULL : region->events.labels[i].source,
                                 note_on(analysis, event, sum),
                                 sum->count,
                                 sum->running};
    }
    LIST_EACH (metric, result->metrics)
        if (metric->group == id && count > FORMULA_SETTINGS)
            add_metric(analysis, rows, metric, variables, count, first);
    free(variables);
}

static struct table counters_table(const struct analysis *analysis)
{
#define ROW struct counter_row
    static const struct column columns[] = {
        COLUMN(region, NULL, TEXT, NULL),
        COLUMN(group, NULL, TEXT, NULL),
        COLUMN(name, "Event or metric", NAME, NULL),
        COLUMN(kind, NULL, TEXT, NULL),
        COLUMN(counter, NULL, TEXT, NULL),
        COLUMN(value, "Value", EXACT, NULL),
        COLUMN(source, "Source", TEXT, NULL),
        COLUMN_AS("running_share", running, NULL, SHARE, MEASURED),
        COLUMN(note, "Note", CODE, NULL),
        {0},
    };
#undef ROW
    counter_list rows = {0};
    size_t regions = !analysis->result->events.count ? 0
                     : analysis->region == NONE      ? regions_of(analysis)->count
                                                     : 1;
    for (size_t region = 0; region < regions; region++)
        for (int64_t group = 0; group < (int64_t)analysis->result->groups.count; group++)
            add_group(analysis, &rows, &regions_of(analysis)->items[region], group);
    return OWNED_TABLE(analysis, "counters", rows, columns,
                       "Sums over all threads, without their waiting in OpenMP. A rate is for the "
                       "region's elapsed time.",
                       NO_EVENTS);
}

static char *counter_title(const void *row)
{
    const struct counter_row *counter = row;
    return text_format("Region %s, group %s", counter->region, counter->group);
}

/* The table has room only for the start of a long reason. */
static void show_counters(struct screen *screen, const struct analysis *analysis,
                          const struct table *table)
{
    struct map told = {0};
    screen_passages(screen, table, counter_title, 0);
    LIST_EACH (event, analysis->result->events)
        if (event->reason && ++*map_at(&told, TEXT_KEY(event->reason, 0)) == 0)
            screen_paragraph(screen, "n/a: ", analysis_text(analysis, "%s.", event->reason),
                             SIZE_MAX);
    map_free(&told);
}

/* The first region's metrics that have values, or without any its events. */
void summarise_counters(struct screen *screen, const struct analysis *analysis, size_t most)
{
    struct table table = *analysis_get(analysis, &counters_view);
    const struct counter_row *rows = table.rows;
    counter_list shown = {0};
    if (!table.count)
        return;
    for (int pass = 0; pass < 2 && shown.count < 2; pass++)
        for (const struct counter_row *row = rows; row < rows + table.count; row++)
            if (row->region == rows->region && isfinite(row->value) && !!row->counter == pass &&
                !text_starts_with(row->name, "Runtime"))
                *LIST_ADD(shown) = *row;
    table.rows = shown.items;
    table.count = shown.count;
    screen_line(screen, "%s", "");
    screen_table(screen, &table, most);
    screen_line(screen, "The counters view has all events and regions, and says why any is n/a.");
    free(shown.items);
}

const struct view counters_view = {
    "counters", "each region's events, and the metrics of their groups", .build = counters_table,
    .show = show_counters, .is_checked = true};
