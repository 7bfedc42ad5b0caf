#include "report/html/scope.h"

#include <stdlib.h>

#include "analysis/parts.h"
#include "analysis/spread.h"
#include "report/chart.h"

#define MOST_DOTS 200
#define MOST_GPU_LANES 32
#define MANY_BARS 256
#define DIGITS_OF_MANY 4
/* There is more room for functions, which people search by name. */
#define FUNCTIONS_FACTOR 5

static void add_table(struct document *document, const char *key, struct table table,
                      const char *weight, size_t rows)
{
    bool *chosen = table_heaviest(&table, weight ? table_column(&table, weight) : NULL, rows);
    document_table(document, key ? key : table.name, &table, chosen);
    free(chosen);
}

static void add_trees(struct document *document, struct analysis *analysis, bool with_loops,
                      size_t rows)
{
    analysis->shows_loops = with_loops;
    analysis->most_nodes = rows;
    add_table(document, with_loops ? "top_down_loops" : NULL, top_down_table(analysis), NULL, rows);
    add_table(document, with_loops ? "bottom_up_loops" : NULL, bottom_up_table(analysis), NULL,
              rows);
    free(analysis->top_down.items);
    free(analysis->bottom_up.items);
    analysis->top_down = analysis->bottom_up = (hotspot_list){0};
}

/* The spread has each thread's own. */
static void add_mean_timers(struct document *document, struct analysis *analysis, size_t rows)
{
    struct table table = timers_table(analysis);
    LIST(struct timer_row) means = {0};
    LIST_EACH (row, analysis->timers)
        if (row->id == NONE)
            *LIST_ADD(means) = *row;
    table.rows = means.items;
    table.count = means.count;
    add_table(document, NULL, table, "share", rows);
    free(means.items);
}

static void add_tables(struct document *document, struct analysis *analysis, size_t rows)
{
    static const struct {
        struct table (*table)(struct analysis *analysis);
        const char *weight;
    } tables[] = {
        {run_table, NULL},          {findings_table, NULL},      {warnings_table, NULL},
        {quality_table, NULL},      {regions_table, NULL},       {functions_table, "total_s"},
        {modules_table, "total_s"}, {lines_table, NULL},         {loop_listing_table, "total_s"},
        {ranks_table, NULL},        {threads_table, NULL},       {mpi_table, NULL},
        {openmp_table, NULL},       {counters_table, NULL},      {events_table, NULL},
        {statistics_table, NULL},   {roofline_table, NULL},      {source_table, NULL},
        {advice_table, NULL},       {dependences_table, NULL},   {accesses_table, NULL},
        {offload_table, NULL},      {build_table, NULL},         {cache_table, NULL},
        {gpus_table, NULL},         {kernel_totals_table, NULL}, {copies_table, NULL},
        {launches_table, NULL},     {gpu_calls_table, NULL},     {gpu_counters_table, NULL},
        {endings_table, NULL},
    };
    document_open(document, "tables", '{');
    for (size_t i = 0; i < LENGTH(tables); i++)
        add_table(document, NULL, tables[i].table(analysis), tables[i].weight,
                  rows * (tables[i].table == functions_table && rows >= MOST_LANES
                              ? FUNCTIONS_FACTOR
                              : 1));
    add_mean_timers(document, analysis, rows);
    add_table(document, NULL, gpu_timeline_table(analysis), NULL,
              MIN(rows / TIMELINE_BUCKETS + 1, MOST_GPU_LANES) * TIMELINE_BUCKETS);
    add_trees(document, analysis, false, rows);
    if (analysis->result->loops.count)
        add_trees(document, analysis, true, rows);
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

static void add_charts(struct document *document, struct analysis *analysis)
{
    document_open(document, "charts", '[');
    LIST_EACH (chart, analysis->charts) {
        int64_t index = chart - analysis->charts.items;
        struct axes axes = chart_axes(analysis, index, MOST_DOTS);
        document_open(document, NULL, '{');
        document_text(document, "title", chart_title(analysis, chart));
        document_text(document, "unit", chart_unit(chart));
        document_figures(document, "x", (double[]){axes.left, axes.right}, 2);
        document_figures(document, "y", (double[]){axes.bottom, axes.top}, 2);
        add_roofs(document, chart, &axes);
        document_open(document, "dots", '[');
        for (size_t row = 0; row < MIN(analysis->roofline.count, MOST_DOTS); row++) {
            double dot[] = {(double)row, 0, 0};
            if (chart_dot(&analysis->roofline.items[row], index, &axes, &dot[1], &dot[2]))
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
        document_figures(document, "exclusive", series->exclusive, count);
        if (!series->inclusive || !is_same(series->inclusive, series->exclusive, count))
            document_figures(document, "inclusive", series->inclusive, count);
        document_close(document, '}');
    }
    document_close(document, ']');
    document_close(document, '}');
}

static void add_lanes(struct document *document, struct analysis *analysis,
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

void scope_write(struct document *document, struct analysis *analysis, const struct lanes *lanes,
                 size_t rows)
{
    add_tables(document, analysis, rows);
    add_charts(document, analysis);
    add_lanes(document, analysis, lanes);
}
