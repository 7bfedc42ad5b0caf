#include "passes/roofline/text.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/conclusion_views.h"
#include "base/text.h"
#include "passes/roofline/chart.h"
#include "screen/screen.h"

#define PLOT_WIDTH 64
#define PLOT_HEIGHT 14
#define DESCRIBED_ROWS 3

struct plot {
    struct axes axes;
    char cells[PLOT_HEIGHT][PLOT_WIDTH];
    const char *names[PLOT_HEIGHT];
};

static int position(double value, double low, double high, int cells)
{
    return (int)fmax(fmin(round((value - low) / (high - low) * (cells - 1)), cells - 1), 0);
}

static int column_of(const struct plot *plot, double x)
{
    return position(x, plot->axes.left, plot->axes.right, PLOT_WIDTH);
}

static int line_of(const struct plot *plot, double y)
{
    return position(y, plot->axes.top, plot->axes.bottom, PLOT_HEIGHT);
}

/* A slope is drawn with the digit of its level, or `m` for memory. */
static void draw_roof(struct plot *plot, const struct chart *chart, enum roof roof)
{
    struct segment_ends ends;
    if (!chart_roof(chart, &plot->axes, roof, &ends))
        return;
    int first = line_of(plot, ends.y[0]), last = line_of(plot, ends.y[1]);
    for (int x = column_of(plot, ends.x[0]); roof < ROOF_L1 && x < PLOT_WIDTH; x++)
        plot->cells[first][x] = '-';
    if (roof < ROOF_L1 && !plot->names[first])
        plot->names[first] = roof_name(roof);
    for (int line = last + 1; roof >= ROOF_L1 && line <= first; line++) {
        double y = plot->axes.top - (plot->axes.top - plot->axes.bottom) * line / (PLOT_HEIGHT - 1);
        double x = y - log10(chart->roofs[roof]);
        if (x >= plot->axes.left)
            plot->cells[line][column_of(plot, x)] = "123m"[roof - ROOF_L1];
    }
}

static void add_axes(struct screen *screen, const struct analysis *analysis,
                     const struct plot *plot)
{
    const char *marks[PLOT_HEIGHT] = {0};
    for (int decade = (int)ceil(plot->axes.bottom); decade <= plot->axes.top; decade++)
        marks[line_of(plot, decade)] = analysis_text(analysis, "%g", pow(10, decade - 9));
    for (int line = 0; line < PLOT_HEIGHT; line++)
        screen_line(screen, "%7s %c%.*s %s", marks[line] ? marks[line] : "",
                    marks[line] ? '+' : '|', PLOT_WIDTH, plot->cells[line],
                    plot->names[line] ? plot->names[line] : "");
    char *scale = text_copy("");
    for (int decade = (int)ceil(plot->axes.left); decade <= plot->axes.right; decade++)
        text_append(&scale, "%*s^%g", MAX(column_of(plot, decade) - (int)strlen(scale), 0), "",
                    pow(10, decade));
    screen_line(screen, "%9s%-*s operations/byte", "", PLOT_WIDTH, scale);
    free(scale);
}

static void screen_roofline_plot(struct screen *screen, const struct analysis *analysis,
                                 size_t limit)
{
    if (!roofline_of(analysis)->charts.count)
        return;
    const struct chart *chart = roofline_of(analysis)->charts.items;
    struct plot plot = {.axes = chart_axes(analysis, 0, limit)};
    memset(plot.cells, ' ', sizeof plot.cells);
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++)
        draw_roof(&plot, chart, roof);
    for (size_t i = MIN(limit, roofline_of(analysis)->rows.count); i--;) {
        const struct roofline_row *row = &roofline_of(analysis)->rows.items[i];
        double x, y;
        if (row->label && chart_dot(row, 0, &plot.axes, &x, &y))
            plot.cells[line_of(&plot, y)][column_of(&plot, x)] = row->label[0];
    }
    screen_line(screen, "%7s  %s. %s", chart_unit(chart), chart_title(analysis, chart),
                chart->device ? "The slope m is its DRAM."
                              : "Slopes: 1, 2, 3 are the caches, m is DRAM.");
    add_axes(screen, analysis, &plot);
    screen_line(screen, "%s", "");
}

static void screen_roofline_functions(struct screen *screen, const struct analysis *analysis,
                                      size_t limit)
{
    size_t described = 0;
    for (size_t i = 0;
         i < MIN(limit, roofline_of(analysis)->rows.count) && described < DESCRIBED_ROWS; i++) {
        const struct roofline_row *row = &roofline_of(analysis)->rows.items[i];
        if (!row->label || !row->hottest.function || (row->calls == NONE && !row->hottest.file))
            continue;
        char *text = text_format("%s  %.60s:", row->label, row->name);
        if (row->calls != NONE)
            text_append(&text, " %ld call%s.", row->calls, text_plural(row->calls));
        if (row->hottest.file && row->hottest.line != NONE)
            text_append(&text, " Hottest line %s:%ld  %s", path_base(row->hottest.file),
                        row->hottest.line, row->hottest_text ? row->hottest_text : "");
        if (!described++)
            screen_line(screen, "%s", "");
        screen_line(screen, "%s", text);
        free(text);
    }
}

void show_roofline(struct screen *screen, const struct analysis *analysis,
                   const struct table *table)
{
    size_t limit = screen->limit ? screen->limit : table->count;
    screen_roofline_plot(screen, analysis, limit);
    screen_whole_table(screen, table);
    screen_roofline_functions(screen, analysis, limit);
    if (!analysis->result->roofs.count)
        screen_paragraph(screen, "", analysis_get(analysis, &machine_view)->when_empty, SIZE_MAX);
    screen_warnings(screen, analysis, "Warning: ");
}
