/* The runs of one size, over time. */

#include "base/text.h"
#include "compare/comparison.h"

/* A run that failed is no measure for the next. */
static void add_region(struct comparison *comparison, const struct digest *const *runs,
                       size_t count, const char *name)
{
    double previous = NAN;
    for (size_t i = 0; i < count; i++) {
        const struct region_row *region = digest_region(runs[i], name);
        if (!region)
            continue;
        struct point_row row = point_of(runs[i], region);
        row.change = row.ended_well ? share_of(row.elapsed_s - previous, previous) : NAN;
        previous = row.ended_well ? row.elapsed_s : previous;
        *LIST_ADD(comparison->history) = row;
    }
}

static void conclude(struct comparison *comparison, const struct digest *about,
                     const struct point_row *latest, size_t count)
{
    const char *trend =
        !latest->ended_well     ? ", and failed or was killed"
        : isnan(latest->change) ? ""
        : fabs(latest->change) <= comparison->tolerance
            ? ", within noise of the one before"
            : COMPARISON_TEXT(", %.0f%% %s than the one before", 100 * fabs(latest->change),
                              latest->change > 0 ? "longer" : "shorter");
    if (isfinite(latest->elapsed_s))
        comparison_conclude(comparison, about,
                            COMPARISON_TEXT("Of %zu run%s of %s, the latest took %s%s.", count,
                                            text_plural((int64_t)count), latest->size,
                                            comparison_duration(comparison, latest->elapsed_s),
                                            trend));
}

void compare_over_time(struct comparison *comparison, const struct digest *const *runs,
                       size_t count)
{
    size_t first = comparison->history.count;
    LIST_EACH (region, runs[count - 1]->regions)
        add_region(comparison, runs, count, region->name);
    conclude(comparison, runs[0], &comparison->history.items[first + count - 1], count);
}

struct table comparison_history(const struct comparison *comparison)
{
#define ROW struct point_row
    static const struct column columns[] = {
        COLUMN(started, "Started", TEXT, NULL),
        COLUMN(label, "Run", NAME, NULL),
        POINT_COLUMNS,
        COLUMN(size, NULL, TEXT, NULL),
        COLUMN(threads, NULL, COUNT, NULL),
        COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
        COLUMN(change, "Change", SHARE_CHANGE, MEASURED),
        COLUMN(efficiency.parallel, "Parallel", RATIO, MEASURED),
        COLUMN(efficiency.mpi_parallel, NULL, RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance, "Balance", RATIO, MEASURED),
        COLUMN(efficiency.mpi_communication, "Comm.", RATIO, MEASURED),
        COLUMN(efficiency.omp_parallel, "OpenMP", RATIO, MEASURED),
        COLUMN(efficiency.omp_load_balance, NULL, RATIO, MEASURED),
        COLUMN(efficiency.omp_scheduling, NULL, RATIO, MEASURED),
        COLUMN(efficiency.omp_serialization, NULL, RATIO, MEASURED),
        COLUMN(flops, "FLOPs", AMOUNT, COUNTED),
        COLUMN(instructions, NULL, AMOUNT, COUNTED),
        COLUMN(efficiency.device_offload, NULL, RATIO, MEASURED),
        COLUMN(efficiency.gpu_parallel, "Device", RATIO, MEASURED),
        {0},
    };
#undef ROW
    return TABLE_OF(
        "history", comparison->history, columns,
        "Change is from the last run before that ended well. Balance and Comm. are MPI's.",
        "A history needs a folder of runs, or three of one size.");
}
