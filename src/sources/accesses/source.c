/* The addresses that the code cache traced. Its one view has the simulated caches' figures, by
 * loop, function and region; the advice reads the rest. */
#include <string.h>

#include "analysis/hotspots.h"
#include "analysis/loops.h"
#include "analysis/regions.h"
#include "sources/accesses/fold.h"
#include "sources/accesses/traffic.h"

struct cache_row {
    const char *name, *kind;
    struct place place;
    int64_t accesses;
    double miss_rate;
    struct traffic_figures traffic;
};

typedef LIST(struct cache_row) cache_list;

static void add_row(cache_list *rows, const char *kind, const char *name, struct place place,
                    const struct work *work)
{
    struct cache_row row = {name, kind, place, work_accesses(work),
                            .traffic = traffic_figures(work)};
    row.miss_rate = row.traffic.misses[0] / (double)row.accesses;
    if (isfinite(row.miss_rate))
        *LIST_ADD(*rows) = row;
}

static int compare_misses(const void *left, const void *right)
{
    const struct cache_row *a = left, *b = right;
    return a->traffic.misses[0] != b->traffic.misses[0]
               ? COMPARE(b->traffic.misses[0], a->traffic.misses[0])
               : strcmp(a->name, b->name);
}

static void list_traffic(const struct analysis *analysis, cache_list *rows)
{
    LIST_EACH (loop, loops_of(analysis)->rows)
        add_row(rows, "loop", loop->name, loop->place, &loop->counted.work);
    LIST_EACH (function, *functions_of(analysis))
        add_row(rows, "function", function->place.function, function->place,
                &function->counted.work);
    LIST_EACH (region, *regions_of(analysis))
        add_row(rows, "region", analysis_text(analysis, "region %s", region->name),
                (struct place){NULL, NULL, NONE}, &region->counted.work);
    LIST_SORT(*rows, compare_misses);
}

static struct table cache_table(const struct analysis *analysis)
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
    cache_list rows = {0};
    if (analysis->result->traces.count)
        list_traffic(analysis, &rows);
    return OWNED_TABLE(
        analysis, "cache", rows, columns,
        "Simulated, without prefetching. Bytes are the lines that come from a level and go back to "
        "it, "
        "without inner loops and calls. n/a: the windows were too short to fill that cache.",
        analysis->result->traces.count
            ? "The selection has no traced rank, or too little of it was traced."
            : "No caches were simulated; use `eaves advise`.");
}

static const struct view cache_view = {
    "cache", "simulated misses and traffic by loop, function and region", .build = cache_table};

const struct source accesses_source = {
    .losses = LOSSES(LOSS_KIND(
        TRACING, "Addresses could not be traced, so simulated events and dependences are missing. "
                 "That needs a CPU that tells of three cache levels, and 1 GB of address space.")),
    .fold = fold_traces,
    .views = VIEWS(&cache_view),
};
