/* The roofline as one SVG picture: a chart for each kind of operation and number of threads. */
#include <stdlib.h>
#include <string.h>

#include "analysis/run.h"
#include "base/text.h"
#include "passes/roofline/chart.h"
#include "report/report.h"
#include "screen/screen.h"

#define MOST_CHARTS 6
#define MOST_DOTS 200
#define PICTURE_WIDTH 1040
#define CHART_HEIGHT 480
#define LEFT 70
#define TOP 40
#define PLOT_WIDTH 600
#define PLOT_HEIGHT 380
#define LEGEND_COLUMNS 46
#define LEGEND_ROWS 12

static const char style[] =
    "text{font:12px sans-serif;fill:#222}.title{font-size:15px;font-weight:bold}"
    ".note{fill:#555;font-size:11px}.grid{stroke:#e3e3e3}.frame{fill:none;stroke:#888}"
    ".roof{stroke:#444;stroke-width:1.5}circle{fill-opacity:.65;stroke:#fff}"
    ".loop{fill:#e69f00}.function{fill:#0072b2}.region{fill:#cc79a7}.kernel{fill:#009e73}";

struct canvas {
    FILE *stream;
    const struct analysis *analysis;
    struct axes axes;
};

static void print_text(FILE *stream, const char *text)
{
    char *escaped = text_for_xml(text);
    fputs(escaped, stream);
    free(escaped);
}

static double across(const struct canvas *canvas, double x)
{
    return LEFT + PLOT_WIDTH * (x - canvas->axes.left) / (canvas->axes.right - canvas->axes.left);
}

static double down(const struct canvas *canvas, double y)
{
    return TOP + PLOT_HEIGHT * (canvas->axes.top - y) / (canvas->axes.top - canvas->axes.bottom);
}

static void label(const struct canvas *canvas, double x, double y, const char *attributes,
                  const char *text)
{
    fprintf(canvas->stream, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    print_text(canvas->stream, text);
    fputs("</text>\n", canvas->stream);
}

static void line(const struct canvas *canvas, const char *class, struct segment_ends ends)
{
    fprintf(canvas->stream,
            "<line class=\"%s\" x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>\n", class,
            across(canvas, ends.x[0]), down(canvas, ends.y[0]), across(canvas, ends.x[1]),
            down(canvas, ends.y[1]));
}

static void draw_axes(const struct canvas *canvas, const struct chart *chart)
{
    const struct axes *axes = &canvas->axes;
    const struct analysis *analysis = canvas->analysis;
    for (int decade = (int)ceil(axes->left); decade <= axes->right; decade++) {
        line(canvas, "grid", (struct segment_ends){{decade, decade}, {axes->bottom, axes->top}});
        label(canvas, across(canvas, decade), TOP + PLOT_HEIGHT + 16, "text-anchor=\"middle\"",
              analysis_text(analysis, "%g", pow(10, decade)));
    }
    for (int decade = (int)ceil(axes->bottom); decade <= axes->top; decade++) {
        line(canvas, "grid", (struct segment_ends){{axes->left, axes->right}, {decade, decade}});
        label(canvas, LEFT - 6, down(canvas, decade) + 4, "text-anchor=\"end\"",
              analysis_text(analysis, "%g", pow(10, decade - 9)));
    }
    fprintf(canvas->stream,
            "<rect class=\"frame\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n", LEFT, TOP,
            PLOT_WIDTH, PLOT_HEIGHT);
    label(canvas, LEFT, TOP - 14, "class=\"title\"", chart_title(analysis, chart));
    label(canvas, LEFT + PLOT_WIDTH / 2.0, TOP + PLOT_HEIGHT + 36, "text-anchor=\"middle\"",
          "Operations for each byte loaded or stored");
    label(canvas, -(TOP + PLOT_HEIGHT / 2.0), 20,
          "text-anchor=\"middle\" transform=\"rotate(-90)\"", chart_unit(chart));
}

static void draw_roof(const struct canvas *canvas, const struct chart *chart, enum roof roof)
{
    struct segment_ends ends;
    if (!chart_roof(chart, &canvas->axes, roof, &ends))
        return;
    line(canvas, "roof", ends);
    const char *text = analysis_text(canvas->analysis, "%s %.3g %s", roof_name(roof),
                                     chart->roofs[roof] / 1e9, roof < ROOF_L1 ? "" : "GB/s");
    double x = across(canvas, ends.x[0]), y = down(canvas, ends.y[0]);
    double angle = atan2(down(canvas, ends.y[1]) - y, across(canvas, ends.x[1]) - x) * 180 / M_PI;
    if (roof < ROOF_L1)
        label(canvas, LEFT + PLOT_WIDTH - 4, y - 4, "class=\"note\" text-anchor=\"end\"", text);
    else
        label(canvas, x + 16, y - 4,
              analysis_text(canvas->analysis, "class=\"note\" transform=\"rotate(%.1f %.1f %.1f)\"",
                            angle, x, y),
              text);
}

static const char *figures_of(const struct canvas *canvas, const struct roofline_row *row)
{
    return analysis_text(canvas->analysis, "%s, %.3g %s, %.2gx under %s%s",
                         duration_text(canvas->analysis, row->time_s), row->rate / 1e9,
                         chart_unit(&roofline_of(canvas->analysis)->charts.items[row->chart]),
                         row->headroom, row->roof, row->is_whole ? "" : " (partial counts)");
}

static void draw_dot(const struct canvas *canvas, const struct roofline_row *row, double x,
                     double y, double radius)
{
    fprintf(canvas->stream, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"><title>",
            row->kind, x, y, radius);
    print_text(canvas->stream,
               analysis_text(canvas->analysis, "%s: %s", row->name, figures_of(canvas, row)));
    fputs("</title></circle>\n", canvas->stream);
}

static void draw_legend(const struct canvas *canvas, const struct roofline_row *row, int place)
{
    double x = LEFT + PLOT_WIDTH + 24, y = TOP + 8 + 32 * place;
    char *name = text_in_columns(row->name, LEGEND_COLUMNS);
    draw_dot(canvas, row, x, y - 4, 5);
    label(canvas, x + 10, y, "", analysis_text(canvas->analysis, "%s  %s", row->label, name));
    label(canvas, x + 10, y + 14, "class=\"note\"", figures_of(canvas, row));
    free(name);
}

/* A dot's area tells its time. A loop and its function often coincide, so their letters differ in
 * side. */
static void draw_rows(const struct canvas *canvas, int64_t chart)
{
    const struct roofline_row *rows = roofline_of(canvas->analysis)->rows.items;
    int listed = 0;
    for (size_t i = 0; i < MIN(roofline_of(canvas->analysis)->rows.count, MOST_DOTS); i++) {
        double x, y, radius = 3 + 9 * sqrt(fmin(rows[i].time_s / rows->time_s, 1));
        if (!chart_dot(&rows[i], chart, &canvas->axes, &x, &y))
            continue;
        draw_dot(canvas, &rows[i], across(canvas, x), down(canvas, y), radius);
        if (!rows[i].label || listed == LEGEND_ROWS)
            continue;
        label(canvas, across(canvas, x) + (strcmp(rows[i].kind, "loop") ? radius + 6 : -radius - 6),
              down(canvas, y) + (rows[i].region ? 14 : 4), "text-anchor=\"middle\"", rows[i].label);
        draw_legend(canvas, &rows[i], listed++);
    }
}

void report_svg(const struct report *report)
{
    struct canvas canvas = {report->stream, .analysis = report->analysis};
    size_t count = MIN(roofline_of(report->analysis)->charts.count, MOST_CHARTS);
    fprintf(canvas.stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" role=\"img\">\n"
            "<title>Roofline of ",
            PICTURE_WIDTH, count * CHART_HEIGHT);
    print_text(canvas.stream, run_of(report->analysis)->command);
    fprintf(canvas.stream,
            "</title>\n<style>%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            style);
    for (size_t i = 0; i < count; i++) {
        const struct chart *chart = &roofline_of(report->analysis)->charts.items[i];
        canvas.axes = chart_axes(report->analysis, (int64_t)i, MOST_DOTS);
        fprintf(canvas.stream, "<g transform=\"translate(0 %zu)\">\n", i * CHART_HEIGHT);
        draw_axes(&canvas, chart);
        for (enum roof roof = 0; roof < ROOF_COUNT; roof++)
            draw_roof(&canvas, chart, roof);
        draw_rows(&canvas, (int64_t)i);
        fputs("</g>\n", canvas.stream);
    }
    fputs("</svg>\n", canvas.stream);
}
