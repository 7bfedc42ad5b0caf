#include "passes/roofline/chart.h"

#include <string.h>

#include "base/text.h"

/* One stray dot must not squeeze the others together. */
#define MOST_DECADES 6

struct axes chart_axes(const struct analysis *analysis, int64_t index, size_t limit)
{
    const struct chart *chart = &roofline_of(analysis)->charts.items[index];
    struct axes axes = {.peak = NAN, .widest = NAN};
    double narrowest = NAN, lowest = NAN;
    for (int roof = 0; roof < ROOF_COUNT; roof++) {
        double *highest = roof < ROOF_L1 ? &axes.peak : &axes.widest;
        double *least = roof < ROOF_L1 ? &lowest : &narrowest;
        *highest = fmax(*highest, log10(chart->roofs[roof]));
        *least = fmin(*least, log10(chart->roofs[roof]));
    }
    axes.left = fmin(lowest - axes.widest, -1);
    axes.right = fmax(axes.peak - narrowest, 0);
    axes.bottom = lowest - 1;
    axes.top = axes.peak;
    for (size_t i = 0; i < MIN(limit, roofline_of(analysis)->rows.count); i++) {
        const struct roofline_row *row = &roofline_of(analysis)->rows.items[i];
        if (row->chart != index)
            continue;
        axes.left = fmin(axes.left, log10(row->intensity));
        axes.right = fmax(axes.right, log10(row->intensity));
        axes.bottom = fmin(axes.bottom, log10(row->rate));
        axes.top = fmax(axes.top, log10(row->rate));
    }
    axes.right += 0.3;
    axes.top += 0.2;
    axes.left = fmax(axes.left - 0.3, axes.right - MOST_DECADES);
    axes.bottom = fmax(axes.bottom - 0.2, axes.top - MOST_DECADES);
    return axes;
}

bool chart_roof(const struct chart *chart, const struct axes *axes, enum roof roof,
                struct segment_ends *ends)
{
    double height = log10(chart->roofs[roof]);
    if (roof < ROOF_L1) {
        *ends = (struct segment_ends){{fmax(height - axes->widest, axes->left), axes->right},
                                      {height, height}};
    } else {
        double start = fmax(axes->left, axes->bottom - height);
        *ends = (struct segment_ends){{start, axes->peak - height}, {start + height, axes->peak}};
    }
    return isfinite(height) && ends->x[0] < ends->x[1] && ends->y[0] >= axes->bottom - 1e-9;
}

bool chart_dot(const struct roofline_row *row, int64_t chart, const struct axes *axes, double *x,
               double *y)
{
    *x = fmax(fmin(log10(row->intensity), axes->right), axes->left);
    *y = fmax(log10(row->rate), axes->bottom);
    return row->chart == chart;
}

const char *chart_title(const struct analysis *analysis, const struct chart *chart)
{
    const char *kind = !strcmp(chart->operations, "int")  ? "Integer operations"
                       : !strcmp(chart->operations, "sp") ? "Single precision"
                                                          : "Double precision";
    if (chart->device)
        return analysis_text(analysis, "%s, %s", kind, chart->device);
    return analysis_text(analysis, "%s, %ld thread%s", kind, chart->threads,
                         text_plural(chart->threads));
}

const char *chart_unit(const struct chart *chart)
{
    return strcmp(chart->operations, "int") ? "GFLOPS" : "GINTOPS";
}
