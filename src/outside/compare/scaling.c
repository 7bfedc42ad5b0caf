/* Strong or weak scaling, from the smallest run on, and the functions that stop scaling. */
#include <stdlib.h>

#include "compare/comparison.h"

/* Scaling is strong if the work of a thread falls below this share, as in TALP-Pages. */
#define STRONG_BELOW 0.75
/* A function has stopped scaling when it takes this much longer than it ideally would, */
#define LAGGING 1.2
/* and that costs this share of the elapsed time. */
#define NOTABLE_LAG 0.02

/* Of useful time, by the CPU's counters; else as counted. */
static double instructions_of(const struct region_row *region)
{
    return region->instructions > 0    ? region->instructions
           : region->work.is_whole > 0 ? (double)region->work.instructions
                                       : NAN;
}

static double growth_of(const struct digest *base, const struct digest *run)
{
    return (double)run->run.threads / (double)base->run.threads;
}

/* Time cannot tell: a program that does not scale at all takes as long as one whose problem grows.
 */
static bool knows_work(const struct digest *const *runs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(instructions_of(runs[i]->regions.items)))
            return false;
    return true;
}

static bool is_strong(const struct comparison *comparison, const struct digest *const *runs,
                      size_t count)
{
    bool is_so = growth_of(runs[0], runs[count - 1]) == 1 || !knows_work(runs, count);
    for (size_t i = 1; i < count; i++) {
        double work =
            instructions_of(runs[i]->regions.items) / instructions_of(runs[0]->regions.items);
        is_so |= work / growth_of(runs[0], runs[i]) < STRONG_BELOW;
    }
    return comparison->mode == SCALING_GUESSED ? is_so : comparison->mode == SCALING_STRONG;
}

/* The s for which s + (1 - s) / threads gives the ratio of the two times. */
static double serial_fraction(const struct point_row *base, const struct point_row *row)
{
    double ratio = row->elapsed_s / base->elapsed_s;
    double few = 1 / (double)base->threads, many = 1 / (double)row->threads;
    double fraction = (ratio * few - many) / (1 - many - ratio * (1 - few));
    return row->threads > base->threads && fraction >= 0 && fraction <= 1 ? fraction : NAN;
}

/* Amdahl's law, as the straight line of elapsed time over 1 / threads with the least squares. Two
 * sizes would always fit. */
static void fit_amdahl(struct point_row *rows, size_t count)
{
    double mean_x = 0, mean_y = 0, covariance = 0, variance = 0;
    for (size_t i = 0; i < count; i++) {
        mean_x += 1 / (double)rows[i].threads / (double)count;
        mean_y += rows[i].elapsed_s / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        double x = 1 / (double)rows[i].threads - mean_x;
        covariance += x * (rows[i].elapsed_s - mean_y);
        variance += x * x;
    }
    double parallel = share_of(covariance, variance), serial = mean_y - parallel * mean_x;
    for (size_t i = 0; i < count && parallel >= 0 && serial >= 0; i++) {
        rows[i].fitted_serial_fraction = share_of(serial, serial + parallel);
        rows[i].amdahl_speedup = share_of(serial + parallel / (double)rows->threads,
                                          serial + parallel / (double)rows[i].threads);
    }
}

static struct point_row scaled(const struct digest *run, const struct region_row *region,
                               const struct region_row *base, double growth, bool strong)
{
    struct point_row row = point_of(run, region);
    double problem = strong ? 1 : growth;
    row.mode = strong ? "strong" : "weak";
    row.speedup = share_of(base->elapsed_s, region->elapsed_s);
    row.ideal_speedup = growth / problem;
    row.computation = share_of(problem * base->sums.useful, region->sums.useful);
    row.global = region->efficiency.parallel * row.computation;
    row.instruction_scaling = share_of(problem * instructions_of(base), instructions_of(region));
    row.ipc_scaling = share_of(region->ipc, base->ipc);
    row.frequency_scaling = share_of(region->frequency_hz, base->frequency_hz);
    row.serial_fraction = row.fitted_serial_fraction = row.amdahl_speedup = NAN;
    return row;
}

static void scale_region(struct comparison *comparison, const struct digest *const *runs,
                         size_t count, const struct region_row *base, bool strong)
{
    size_t first = comparison->scaling.count;
    for (size_t i = 0; i < count; i++) {
        const struct region_row *region = digest_region(runs[i], base->name);
        if (region)
            *LIST_ADD(comparison->scaling) =
                scaled(runs[i], region, base, growth_of(runs[0], runs[i]), strong);
    }
    struct point_row *rows = comparison->scaling.items + first;
    for (size_t i = 0; strong && first + i < comparison->scaling.count; i++)
        rows[i].serial_fraction = serial_fraction(rows, &rows[i]);
    if (strong && comparison->scaling.count - first > 2)
        fit_amdahl(rows, comparison->scaling.count - first);
}

static double error_of(const struct digest *run, double time)
{
    return 1.96 * sqrt(time * run->run.sample_period_s) + run->run.sample_period_s;
}

static int compare_laggards(const void *left, const void *right)
{
    const struct laggard_row *a = left, *b = right;
    return COMPARE(b->lost_s, a->lost_s);
}

/* By the busiest thread, because serial code keeps its CPU time and yet does not scale. */
static void find_laggards(struct comparison *comparison, const struct digest *const *runs,
                          size_t count, bool strong)
{
    const struct digest *base = runs[0], *last = runs[count - 1];
    struct laggard_row *rows = NEW(struct laggard_row, last->functions.count);
    int64_t *origins = match_parts(&base->functions, &last->functions);
    for (size_t size = 1; size < count; size++) {
        int64_t *sources = match_parts(&runs[size]->functions, &last->functions);
        double gain = strong ? growth_of(base, runs[size]) : 1;
        for (size_t i = 0; i < last->functions.count; i++) {
            struct laggard_row *row = &rows[i];
            row->first_s = origins[i] == NONE ? 0 : base->functions.items[origins[i]].busiest;
            row->last_s = sources[i] == NONE ? 0 : runs[size]->functions.items[sources[i]].busiest;
            row->ideal_s = row->first_s / gain;
            row->lost_s = row->last_s - row->ideal_s;
            bool lags = row->last_s > LAGGING * row->ideal_s &&
                        row->lost_s > hypot(error_of(runs[size], row->last_s),
                                            error_of(base, row->first_s) / gain);
            row->stops_at = !lags ? NULL : row->stops_at ? row->stops_at : runs[size]->size;
        }
        free(sources);
    }
    size_t first = comparison->laggards.count;
    LIST_EACH (part, last->functions) {
        struct laggard_row row = rows[part - last->functions.items];
        row.experiment = last->experiment;
        row.name = part->name;
        row.place = part->place;
        if (row.stops_at && !part->is_spinning &&
            row.lost_s > NOTABLE_LAG * last->regions.items->elapsed_s)
            *LIST_ADD(comparison->laggards) = row;
    }
    list_sort(comparison->laggards.items + first, comparison->laggards.count - first, sizeof *rows,
              compare_laggards);
    free(origins);
    free(rows);
}

static void conclude(struct comparison *comparison, const struct digest *about,
                     const struct point_row *rows, size_t count, size_t first_laggard,
                     const char *basis)
{
    const struct point_row *last = &rows[count - 1];
    const struct laggard_row *worst = comparison->laggards.items + first_laggard;
    const char *reason =
        first_laggard == comparison->laggards.count
            ? ""
            : COMPARISON_TEXT(" %s stops scaling at %s.", worst->name, worst->stops_at);
    if (isfinite(last->speedup) && isfinite(last->global))
        comparison_conclude(
            comparison, about,
            COMPARISON_TEXT(
                "From %s to %s (%s scaling%s), the speedup is %.2f of an ideal %.3g, and global "
                "efficiency is %.2f.%s",
                rows->size, last->size, last->mode,
                comparison->mode == SCALING_GUESSED ? basis : "", last->speedup,
                last->ideal_speedup, last->global, reason));
}

void compare_sizes(struct comparison *comparison, const struct digest *const *runs, size_t count)
{
    size_t first = comparison->scaling.count, first_laggard = comparison->laggards.count;
    bool strong = is_strong(comparison, runs, count), have_samples = true;
    LIST_EACH (region, runs[0]->regions)
        scale_region(comparison, runs, count, region, strong);
    for (size_t i = 0; i < count; i++)
        have_samples &= runs[i]->has_samples;
    if (have_samples)
        find_laggards(comparison, runs, count, strong);
    conclude(comparison, runs[0], comparison->scaling.items + first, count, first_laggard,
             knows_work(runs, count) ? ", by the work done" : ", unless you say --weak");
}

struct table comparison_scaling(const struct comparison *comparison)
{
#define ROW struct point_row
    static const struct column columns[] = {
        COLUMN(size, "Size", TEXT, NULL),
        POINT_COLUMNS,
        COLUMN(mode, NULL, TEXT, NULL),
        COLUMN(threads, "Threads", COUNT, NULL),
        COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
        COLUMN(speedup, "Speedup", RATIO, MEASURED),
        COLUMN(ideal_speedup, "  ideal", RATIO, MODELLED),
        COLUMN(amdahl_speedup, "  by Amdahl's law", RATIO, MODELLED),
        COLUMN(serial_fraction, "Serial fraction", SHARE, MODELLED),
        COLUMN(fitted_serial_fraction, NULL, SHARE, MODELLED),
        COLUMN_AS("global_efficiency", global, "Global efficiency", RATIO, MEASURED),
        COLUMN(efficiency.parallel, "  Parallel efficiency", RATIO, MEASURED),
        COLUMN(efficiency.mpi_parallel, "    MPI", RATIO, MEASURED),
        COLUMN(efficiency.mpi_communication, "      Communication", RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance, "      Load balance", RATIO, MEASURED),
        COLUMN(efficiency.omp_parallel, "    OpenMP", RATIO, MEASURED),
        COLUMN(efficiency.omp_load_balance, "      Load balance", RATIO, MEASURED),
        COLUMN(efficiency.omp_scheduling, "      Scheduling", RATIO, MEASURED),
        COLUMN(efficiency.omp_serialization, "      Serialization", RATIO, MEASURED),
        COLUMN(efficiency.device_offload, "    Device offload", RATIO, MEASURED),
        COLUMN_AS("computation_scalability", computation, "  Computation scalability", RATIO,
                  MEASURED),
        COLUMN(instruction_scaling, "    Instructions", RATIO, NULL),
        COLUMN(ipc_scaling, "    IPC", RATIO, MEASURED),
        COLUMN(frequency_scaling, "    Frequency", RATIO, MEASURED),
        DEVICE_EFFICIENCY_COLUMNS,
        {0},
    };
#undef ROW
    return TABLE_OF(
        "scaling", comparison->scaling, columns,
        "Computation scalability is the smallest run's useful time over this one's; in weak "
        "scaling, for each thread. Global efficiency is that times parallel efficiency. "
        "--strong and --weak set the mode.",
        "All runs have one size. Give runs with different numbers of ranks or threads.");
}

struct table comparison_laggards(const struct comparison *comparison)
{
#define ROW struct laggard_row
    static const struct column columns[] = {
        COLUMN(name, "Stops scaling", NAME, NULL),
        COLUMN(experiment, NULL, TEXT, NULL),
        COLUMN(stops_at, "At", TEXT, NULL),
        COLUMN(first_s, "Smallest", SECONDS, SAMPLED),
        COLUMN(last_s, "Largest", SECONDS, SAMPLED),
        COLUMN(ideal_s, "Ideal", SECONDS, MODELLED),
        COLUMN(lost_s, "Lost", SECONDS, MODELLED),
        COLUMN_AS("file", place.file, "Source", PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF(
        "stop_scaling", comparison->laggards, columns,
        "Each function's own CPU time on its busiest thread, in the smallest and the largest run.",
        "No function was seen to stop scaling.");
}
