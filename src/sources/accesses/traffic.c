#include "sources/accesses/traffic.h"

#include "analysis/figures.h"

#define LEAST_COVERAGE 0.8
/* A level's figures are withheld if the doubt is this large against them, and against all bytes. */
#define MOST_DOUBT 0.25
#define NEGLIGIBLE 0.01

struct traffic_figures traffic_figures(const struct work *work)
{
    struct traffic_figures figures = {
        .coverage = share_of((double)work->of[WORK_SIMULATED], (double)work->of[WORK_TRACEABLE])};
    double scale = figures.coverage >= LEAST_COVERAGE
                       ? (double)work_accesses(work) / (double)work->of[WORK_SIMULATED]
                       : NAN;
    double above = INFINITY;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        double misses = scale * (double)work->of[WORK_MISSES + level];
        double doubt = scale * (double)work->of[WORK_DOUBTS + level];
        if (doubt > MOST_DOUBT * misses &&
            CACHE_LINE * doubt > NEGLIGIBLE * (double)work_bytes(work))
            misses = NAN;
        figures.misses[level] = round(misses);
        figures.bytes[level] =
            CACHE_LINE * round(misses + scale * (double)work->of[WORK_WRITE_BACKS + level]);
        /* Lines that others have left dirty are written back at this code's misses. */
        if (figures.bytes[level] > above)
            figures.bytes[level] = above;
        above = fmin(above, figures.bytes[level]);
    }
    return figures;
}
