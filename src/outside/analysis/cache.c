/* The simulated caches' figures, by loop, function and region. */
#include <string.h>

#include "analysis/parts.h"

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
    for (int level = 0; level < CACHE_LEVELS; level++) {
        double misses = scale * (double)work->of[WORK_MISSES + level];
        double doubt = scale * (double)work->of[WORK_DOUBTS + level];
        if (doubt > MOST_DOUBT * misses &&
            CACHE_LINE * doubt > NEGLIGIBLE * (double)work_bytes(work))
            misses = NAN;
        figures.misses[level] = round(misses);
        figures.bytes[level] =
            CACHE_LINE * round(misses + scale * (double)work->of[WORK_WRITE_BACKS + level]);
    }
    return figures;
}

static void add_row(struct analysis *analysis, const char *kind, const char *name,
                    struct place place, const struct work *work)
{
    struct cache_row row = {name, kind, place, work_accesses(work),
                            .traffic = traffic_figures(work)};
    row.miss_rate = row.traffic.misses[0] / (double)row.accesses;
    if (isfinite(row.miss_rate))
        *LIST_ADD(analysis->cache) = row;
}

static int compare_misses(const void *left, const void *right)
{
    const struct cache_row *a = left, *b = right;
    return a->traffic.misses[0] != b->traffic.misses[0]
               ? COMPARE(b->traffic.misses[0], a->traffic.misses[0])
               : strcmp(a->name, b->name);
}

static void analyse_cache(struct analysis *analysis)
{
    analyse_loops(analysis);
    LIST_EACH (loop, analysis->loops)
        add_row(analysis, "loop", loop->name, loop->place, &loop->counted.work);
    LIST_EACH (function, analysis->functions)
        add_row(analysis, "function", function->place.function, function->place,
                &function->counted.work);
    LIST_EACH (region, analysis->regions)
        add_row(analysis, "region", analysis_text(analysis, "region %s", region->name),
                (struct place){NULL, NULL, NONE}, &region->counted.work);
    LIST_SORT(analysis->cache, compare_misses);
}

struct table cache_table(struct analysis *analysis)
{
#define ROW struct cache_row
    static const struct column columns[] = {
        COLUMN(name, "Loop, function or region", NAME, NULL),
        COLUMN(kind, NULL, TEXT, NULL),
        PLACE_COLUMNS,
        COLUMN(accesses, "Accesses", AMOUNT, COUNTED),
        COLUMN_AS("l1_miss_rate", miss_rate, "L1 miss", SHARE, SIMULATED),
        COLUMN_AS("l1_misses", traffic.misses[0], NULL, NUMBER, SIMULATED),
        COLUMN_AS("l2_misses", traffic.misses[1], NULL, NUMBER, SIMULATED),
        COLUMN_AS("l3_misses", traffic.misses[2], NULL, NUMBER, SIMULATED),
        COLUMN_AS("l2_bytes", traffic.bytes[0], "L2 bytes", NUMBER, SIMULATED),
        COLUMN_AS("l3_bytes", traffic.bytes[1], "L3 bytes", NUMBER, SIMULATED),
        COLUMN_AS("dram_bytes", traffic.bytes[2], "DRAM bytes", NUMBER, SIMULATED),
        COLUMN_AS("coverage", traffic.coverage, NULL, SHARE, COUNTED),
        {0},
    };
#undef ROW
    if (!analysis->cache.count && analysis->result->traces.count)
        analyse_cache(analysis);
    return TABLE_OF(
        "cache", analysis->cache, columns,
        "Simulated, without prefetching. Bytes are the lines that come from a level and go back to "
        "it, "
        "without inner loops and calls. n/a: the windows were too short to fill that cache.",
        analysis->result->traces.count
            ? "The selection has no traced rank, or too little of it was traced."
            : "No caches were simulated; use `eaves advise`.");
}
