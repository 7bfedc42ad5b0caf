#include "report/html/scope.h"

#include <stdlib.h>

#include "analysis/shapes.h"
#include "passes/roofline/chart.h"
#include "passes/timeline/spread.h"

#define MOST_DOTS 200
#define MANY_BARS 256
#define DIGITS_OF_MANY 4

static void add_tables(struct document *document, const struct analysis *analysis, size_t room)
{
    document_open(document, "tables", '{');
    EACH_VIEW (view) {
        const struct table *table = view->left_out_of & PAGE ? NULL : shown_table(analysis, view);
        if (!table || !table->name)
            continue;
        bool *chosen =
            table_heaviest(table, view->weight ? table_column(table, view->weight) : NULL,
                           view->page_rows ? view->page_rows(room) : room);
        document_table(document, table->name, table, chosen);
        free(chosen);
    }
    document_close(document, '}');
}

static void add_roofs(struct document *document, const struct chart *chart, const struct axes *axes)
{
    document_open(document, "roofs", '[');
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        struct segment_ends ends;
        if (!chart_roof(chart, axes, roof, &ends))
            continue;
        document_open(document, NULL, '{');
        document_text(document, "name", roof_name(roof));
        document_number(document, "isMemory", roof >= ROOF_L1);
        document_number(document, "perSecond", chart->roofs[roof]);
        document_figures(document, "x", ends.x, 2);
        document_figures(document, "y", ends.y, 2);
        document_close(document, '}');
    }
    document_close(document, ']');
}

static void add_charts(struct document *document, const struct analysis *analysis)
{
    document_open(document, "charts", '[');
    LIST_EACH (chart, roofline_of(analysis)->charts) {
        int64_t index = chart - roofline_of(analysis)->charts.items;
        struct axes axes = chart_axes(analysis, index, MOST_DOTS);
        document_open(document, NULL, '{');
        document_text(document, "title", chart_title(analysis, chart));
        document_text(document, "unit", chart_unit(chart));
        document_figures(document, "x", (double[]){axes.left, axes.right}, 2);
        document_figures(document, "y", (double[]){axes.bottom, axes.top}, 2);
        add_roofs(document, chart, &axes);
        document_open(document, "dots", '[');
        for (size_t row = 0; row < MIN(roofline_of(analysis)->rows.count, MOST_DOTS); row++) {
            double dot[] = {(double)row, 0, 0};
            if (chart_dot(&roofline_of(analysis)->rows.items[row], index, &axes, &dot[1], &dot[2]))
                document_figures(document, NULL, dot, LENGTH(dot));
        }
        document_close(document, ']');
        document_close(document, '}');
    }
    document_close(document, ']');
}

static bool is_same(const double *a, const double *b, size_t count)
{
    while (count && a[count - 1] == b[count - 1])
        count--;
    return !count;
}

/* Most functions call nothing, and need no inclusive figures of their own. */
static void add_metric(struct document *document, const struct spread_metric *metric, size_t count)
{
    document_open(document, NULL, '{');
    document_text(document, "name", metric->name);
    document_text(document, "source", metric->source);
    document_number(document, "isTime", metric->is_time);
    document_number(document, "folded", (double)metric->folded);
    document_figures(document, "total", metric->total, count);
    document_open(document, "series", '[');
    for (const struct series *series = metric->series; series < metric->series + metric->count;
         series++) {
        document_open(document, NULL, '{');
        document_text(document, "name", series->name);
        if (metric->is_of_states)
            document_number(document, "state", (double)series->id);
        document_figures(document, "exclusive", series->exclusive, count);
        if (!series->inclusive || !is_same(series->inclusive, series->exclusive, count))
            document_figures(document, "inclusive", series->inclusive, count);
        document_close(document, '}');
    }
    document_close(document, ']');
    document_close(document, '}');
}

static void add_lanes(struct document *document, const struct analysis *analysis,
                      const struct lanes *lanes)
{
    struct spread spread = spread_of(analysis, lanes);
    struct state_times threads[TIMELINE_BUCKETS] = {0};
    document_number(document, "firstLane", (double)spread.first_lane);
    document_number(document, "laneCount", (double)spread.bars);
    document_open(document, "metrics", '[');
    int digits = document->digits;
    document->digits = spread.bars > MANY_BARS ? DIGITS_OF_MANY : digits;
    LIST_EACH (metric, spread.metrics)
        add_metric(document, metric, spread.bars + 1);
    document->digits = digits;
    document_close(document, ']');
    lanes_add_up(lanes, analysis, threads);
    document_open(document, "threadsInState", '[');
    for (size_t step = 0; step < TIMELINE_BUCKETS; step++)
        document_figures(document, NULL, threads[step].of, SHOWN_STATE_COUNT);
    document_close(document, ']');
    free(spread.metrics.items);
}

void scope_write(struct document *document, const struct analysis *analysis,
                 const struct lanes *lanes, size_t rows)
{
    add_tables(document, analysis, rows);
    add_charts(document, analysis);
    add_lanes(document, analysis, lanes);
}
