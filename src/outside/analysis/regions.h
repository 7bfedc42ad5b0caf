/* The times and efficiencies of each region. */
#pragma once

#include "analysis/breakdown.h"
#include "analysis/work.h"

struct region_row {
    const char *name;
    int64_t id, calls, processes, threads, devices;
    double elapsed_s;
    struct pop_sums sums;       /* in thread-seconds */
    double causes[CAUSE_COUNT]; /* of its useful and waiting time */
    bool is_crew;               /* its processes are workers without MPI */
    double total_s, idle_in_serial_s, lost_s;
    double doubt_s, time_error;
    int64_t times_perturbed;
    struct pop_efficiency efficiency;
    double cycles, instructions, cycled_s, ipc, frequency_hz; /* of the useful time */
    struct event_figures events;
    struct counted counted;
    struct work_figures work;
};

struct region_rows {
    struct region_row *items;
    size_t count;
};

/* The region in focus, and then the others by their loss. If one is selected, only it and Global.
 */
const struct region_rows *regions_of(const struct analysis *analysis);

/* The region whose efficiencies the summary and the findings are about. */
static inline const struct region_row *analysis_region(const struct analysis *analysis)
{
    return regions_of(analysis)->items;
}

/* Of the rows that regions_of has, before they are sorted: a region's place, or NONE. */
static inline int64_t region_place(const struct analysis *analysis, int64_t region)
{
    if (analysis->region == NONE || region == GLOBAL_REGION)
        return region;
    return region == analysis->region ? 1 : NONE;
}

double region_lost_time(const struct region_row *row);

/* For rows with a struct pop_efficiency named `efficiency`. */
#define DEVICE_EFFICIENCY_COLUMNS                                                 \
    COLUMN(efficiency.gpu_parallel, "Device efficiency", RATIO, MEASURED),        \
        COLUMN(efficiency.gpu_load_balance, "  Load balance", RATIO, MEASURED),   \
        COLUMN(efficiency.gpu_communication, "  Communication", RATIO, MEASURED), \
        COLUMN(efficiency.gpu_orchestration, "  Orchestration", RATIO, MEASURED)
