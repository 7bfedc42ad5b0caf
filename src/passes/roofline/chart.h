/* The geometry of a roofline chart, for the terminal and for SVG. Pure. */
#pragma once

#include "passes/roofline/roofline.h"

/* Powers of ten, of operations for each byte and of operations each second. */
struct axes {
    double left, right, bottom, top;
    double peak, widest; /* the highest roofs of each kind, which cut the others off */
};

/* They hold the chart's ridges, and the dots among the first `limit` rows. */
struct axes chart_axes(const struct analysis *analysis, int64_t chart, size_t limit);

/* A roof's two ends, in the axes' units. False if the chart has no such roof. */
struct segment_ends {
    double x[2], y[2];
};
bool chart_roof(const struct chart *chart, const struct axes *axes, enum roof roof,
                struct segment_ends *ends);

/* False if the row has no dot on that chart. One that moves no bytes stands at the right edge. */
bool chart_dot(const struct roofline_row *row, int64_t chart, const struct axes *axes, double *x,
               double *y);

/* "Double precision, 4 threads", and "GFLOPS". */
const char *chart_title(const struct analysis *analysis, const struct chart *chart);
const char *chart_unit(const struct chart *chart);
