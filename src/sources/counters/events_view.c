/* Each function's events. */
#include <string.h>

#include "sources/counters/counters.h"
#include "sources/counters/sums.h"

#define LONGEST_HEADING 16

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
static struct column *event_columns(const struct analysis *analysis, const char **legend)
{
    const struct result *result = analysis->result;
    const struct event_label *labels = event_labels(analysis, SAMPLED);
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
static struct table events_table(const struct analysis *analysis)
{
    size_t width = analysis->result->events.count;
    struct table table = {
        "events", .row_size = sizeof(struct function_events) + width * sizeof(double),
        .when_empty = width ? "No event was sampled or counted by function; see the counters view."
                            : NO_EVENTS};
    char *rows = analysis_new(analysis, functions_of(analysis)->count, table.row_size);
    LIST_EACH (function, *functions_of(analysis)) {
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

const struct view events_view = {"events", "each function's events", .build = events_table,
                                 .left_out_of = JSON};
