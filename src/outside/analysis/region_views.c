#include "analysis/region_views.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/run.h"
#include "base/text.h"

struct table region_list_table(const struct analysis *analysis)
{
#define ROW struct region_row
    static const struct column columns[] = {
        COLUMN(name, "Region", NAME, NULL),
        COLUMN(lost_s, "Lost", SECONDS, MEASURED),
        COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(efficiency.parallel, "Parallel", RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance, "MPI balance", RATIO, MEASURED),
        COLUMN(efficiency.mpi_communication, "MPI comm.", RATIO, MEASURED),
        COLUMN(efficiency.omp_parallel, "OpenMP", RATIO, MEASURED),
        COLUMN(efficiency.device_offload, "Offload", RATIO, MEASURED),
        COLUMN(efficiency.gpu_parallel, "Device", RATIO, MEASURED),
        COLUMN(ipc, "IPC", RATIO, MEASURED),
        WORK_COLUMN(flops, "FLOPs", AMOUNT),
        WHOLE_COLUMN,
        {0},
    };
#undef ROW
    return (struct table){"regions",
                          columns,
                          regions_of(analysis)->items + 1,
                          regions_of(analysis)->count - 1,
                          sizeof(struct region_row),
                          "Lost = Elapsed x (1 - Parallel), or with GPUs (1 - Device). --region "
                          "NAME shows one in full.",
                          .when_empty = NULL};
}

struct table region_table(const struct region_rows *rows)
{
#define ROW struct region_row
    static const struct column columns[] = {
        COLUMN(name, "Region", NAME, NULL),
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
        COLUMN(lost_s, NULL, SECONDS, MEASURED),
        COLUMN(processes, NULL, COUNT, NULL),
        COLUMN(threads, NULL, COUNT, NULL),
        MAIN_WORK_COLUMNS(NULL, NULL, NULL),
        COLUMN(efficiency.parallel, "Parallel efficiency", RATIO, MEASURED),
        COLUMN(efficiency.mpi_parallel, "  MPI", RATIO, MEASURED),
        COLUMN(efficiency.mpi_communication, "    Communication", RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance, "    Load balance", RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance_in, "      within nodes", RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance_out, "      between nodes", RATIO, MEASURED),
        COLUMN(efficiency.omp_parallel, "  OpenMP", RATIO, MEASURED),
        COLUMN(efficiency.omp_load_balance, "    Load balance", RATIO, MEASURED),
        COLUMN(efficiency.omp_scheduling, "    Scheduling", RATIO, MEASURED),
        COLUMN(efficiency.omp_serialization, "    Serialization", RATIO, MEASURED),
        COLUMN(efficiency.device_offload, "  Device offload", RATIO, MEASURED),
        DEVICE_EFFICIENCY_COLUMNS,
        COLUMN_AS("time.total_s", total_s, NULL, SECONDS, MEASURED),
        COLUMN_AS("time.useful_s", sums.useful, "Useful work", SECONDS, MEASURED),
        COLUMN_AS("time.mpi_s", sums.mpi, "In MPI", SECONDS, MEASURED),
        COLUMN_AS("time.idle_during_mpi_s", sums.idle_during_mpi, "Workers idle during MPI",
                  SECONDS, MEASURED),
        COLUMN_AS("time.omp_imbalance_s", sums.imbalance, "OpenMP imbalance", SECONDS, MEASURED),
        COLUMN_AS("time.omp_scheduling_s", sums.scheduling, "OpenMP scheduling", SECONDS, MEASURED),
        COLUMN_AS("time.omp_serial_s", idle_in_serial_s, "Workers idle in serial code", SECONDS,
                  MEASURED),
        OTHER_WORK_COLUMNS(NULL, NULL, NULL, NULL),
        COLUMN(ipc, NULL, RATIO, MEASURED),
        COLUMN(frequency_hz, NULL, NUMBER, MEASURED),
        COLUMN(events, NULL, EVENTS, NULL),
        COLUMN_AS("time.gpu_s", sums.gpu, "In the GPU's runtime", SECONDS, MEASURED),
        COLUMN(devices, NULL, COUNT, NULL),
        COLUMN(time_error, NULL, SHARE, MODELLED),
        COLUMN(times_perturbed, NULL, FLAG, NULL),
        COUNT_ERROR_COLUMN,
        COLUMN(efficiency.thread_waiting, "  Thread waiting", RATIO, MEASURED),
        CAUSE_COLUMNS("time.", "Computing", "In the kernel", "File I/O", "Sleep", "No core",
                      "Waiting for locks"),
        CAUSE_COLUMN("time.", IDLE, idle, "Workers idle", MEASURED),
        COLUMN(efficiency.mpi_serialization, "      Serialization", RATIO, SIMULATED),
        COLUMN(efficiency.mpi_transfer, "      Transfer", RATIO, SIMULATED),
        {0},
    };
#undef ROW
    return TABLE_OF("regions", *rows, columns, .legend = NULL);
}

static struct table regions_table(const struct analysis *analysis)
{
    return region_table(regions_of(analysis));
}

#define BAR_LENGTH 16
#define LEFT_WIDTH 50

#define LEAST_SHOWN 0.005 /* of a cause */

/* A program with neither locks nor a pool needs no line to say so. */
static bool is_worth_a_line(const struct analysis *analysis, const char *key, double value)
{
    const struct region_row *row = analysis_region(analysis);
    if (text_starts_with(key, "efficiency.mpi_load_balance_"))
        return run_of(analysis)->nodes > 1;
    return strcmp(key, "efficiency.thread_waiting") != 0 || value < 1 - LEAST_SHOWN ||
           (row->threads > 1 && isnan(row->efficiency.mpi_parallel) &&
            isnan(row->efficiency.omp_parallel));
}

static void add_efficiency_line(text_list *lines, const struct analysis *analysis,
                                const struct table *table, const struct column *column)
{
    double value = table_number(table, 0, column);
    if (isnan(value) || !is_worth_a_line(analysis, column->key, value))
        return;
    int filled = (int)lround(value * BAR_LENGTH);
    *LIST_ADD(*lines) = text_format("%-20s %.2f  %.*s%.*s", column->heading, value, filled,
                                    "################", BAR_LENGTH - filled, "................");
}

/* Columns are only ever added at the end, so their order is not quite the tree's. */
id_list efficiency_columns(const struct table *table)
{
    static const char *const order[] = {
        "efficiency.@(parallel|mpi_parallel|mpi_communication)",
        "efficiency.mpi_@(serialization|transfer)",
        "efficiency.@(mpi_load_balance*|omp_*|device_offload|thread_waiting)", "efficiency.gpu_*"};
    id_list places = {0};
    for (size_t i = 0; i < LENGTH(order); i++)
        for (const struct column *column = table->columns; column->key; column++)
            if (column->heading && text_matches(column->key, order[i], 0))
                *LIST_ADD(places) = column - table->columns;
    return places;
}

static text_list efficiency_lines(const struct analysis *analysis, const struct table *table)
{
    text_list lines = {0};
    id_list places = efficiency_columns(table);
    LIST_EACH (place, places)
        add_efficiency_line(&lines, analysis, table, &table->columns[*place]);
    free(places.items);
    return lines;
}

static void add_time_line(text_list *lines, const struct table *table, const struct column *column,
                          const char *lead, double least)
{
    const struct region_row *row = table->rows;
    double time = table_number(table, 0, column);
    char *duration = text_duration(time);
    if (time > least * row->total_s)
        *LIST_ADD(*lines) = text_format("%s%-*s %9s %5.1f%%", lead, 28 - (int)strlen(lead),
                                        column->heading, duration, 100 * time / row->total_s);
    free(duration);
}

/* The causes of useful time stand beneath it, unless it is all computing. */
static text_list time_lines(const struct table *table)
{
    const struct region_row *row = table->rows;
    const struct column *useful = table_column(table, "time.useful_s"),
                        *causes = table_column(table, "time.computing_s"),
                        *waits = table_column(table, "time.lock_s");
    text_list lines = {0};
    add_time_line(&lines, table, useful, "", 0);
    for (const struct column *column = causes; column < waits; column++)
        add_time_line(&lines, table, column, "  ", LEAST_SHOWN);
    if (lines.count == 2 && row->causes[CAUSE_COMPUTING] > LEAST_SHOWN * row->total_s)
        free(lines.items[--lines.count]);
    for (const struct column *column = useful + 1; column->key; column++)
        if (text_starts_with(column->key, "time.") && (column < causes || column >= waits))
            add_time_line(&lines, table, column, "", column < causes ? 0 : LEAST_SHOWN);
    return lines;
}

void screen_efficiencies(struct screen *screen, const struct analysis *analysis)
{
    struct table table = regions_table(analysis);
    const struct region_row *row = analysis_region(analysis);
    text_list left = efficiency_lines(analysis, &table);
    text_list right = time_lines(&table);
    char *elapsed =
             isfinite(row->elapsed_s) ? text_duration(row->elapsed_s) : text_copy("not measured"),
         *title = text_format("Region %s, %s", row->name, elapsed);
    char *heading = text_in_columns(title, LEFT_WIDTH - 2);
    if (row->processes)
        screen_line(screen, "%s  Time of its %ld thread%s", heading, row->threads,
                    text_plural(row->threads));
    else
        screen_line(screen, "%s  %ld visit%s by %ld thread%s", heading, row->calls,
                    text_plural(row->calls), row->threads, text_plural(row->threads));
    for (size_t i = 0; i < MAX(left.count, right.count); i++)
        screen_line(screen, "%-*s%s", LEFT_WIDTH, i < left.count ? left.items[i] : "",
                    i < right.count ? right.items[i] : "");
    text_list_free(&left);
    text_list_free(&right);
    free(heading);
    free(title);
    free(elapsed);
}

static void show_regions(struct screen *screen, const struct analysis *analysis,
                         const struct table *table)
{
    struct table others = region_list_table(analysis);
    screen_efficiencies(screen, analysis);
    if (table->count > 1) {
        screen_line(screen, "%s", "");
        screen_whole_table(screen, &others);
    }
}

const struct view regions_view = {"regions", "the efficiency tree and time split of each region",
                                  .build = regions_table, .show = show_regions, .is_checked = true};
