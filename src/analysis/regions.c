/* The efficiencies of each region. */
#include <stdlib.h>

#include "analysis/parts.h"

struct member {
    int64_t job;
    double elapsed;
    struct pop_process times;
};
typedef LIST(struct member) member_list;

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->times.node, b->times.node);
}

static member_list members_of(const struct analysis *analysis, int64_t region,
                              struct region_row *row)
{
    member_list members = {0};
    LIST_EACH (time, analysis->result->process_times) {
        const struct result_process *process = &analysis->result->processes.items[time->process];
        if (time->region != region || process->job == NONE ||
            !selects_process(analysis, time->process))
            continue;
        row->calls = add_counts(row->calls, time->calls);
        *LIST_ADD(members) = (struct member){
            process->job,
            seconds(time->elapsed),
            {process->node, (double)MAX(time->threads, 1), seconds(time->useful),
             seconds(time->mpi), seconds(time->imbalance), seconds(time->scheduling),
             seconds(time->serial), seconds(time->idle_during_mpi)}};
    }
    LIST_SORT(members, compare_members);
    return members;
}

/* A rank that reaches MPI_Finalize early waits there for the others, outside Global. */
static void add_job(struct region_row *row, const struct member *members, size_t count)
{
    double elapsed = 0, threads = 0;
    for (size_t i = 0; i < count; i++)
        elapsed = fmax(elapsed, members[i].elapsed);
    struct pop_process *processes = NEW(struct pop_process, count);
    for (size_t i = 0; i < count; i++) {
        double wait = elapsed - members[i].elapsed, workers = members[i].times.threads - 1;
        processes[i] = members[i].times;
        processes[i].mpi += wait;
        processes[i].serial += wait * workers;
        processes[i].idle_during_mpi += wait * workers;
        threads += processes[i].threads;
    }
    pop_add_job(&row->sums, processes, count, elapsed);
    free(processes);
    row->elapsed_s = fmax(row->elapsed_s, elapsed);
    row->processes = MAX(row->processes, (int64_t)count);
    row->threads = MAX(row->threads, (int64_t)fmin(threads, 0x1p60));
}

static void clear_unused_models(const struct result *result, struct pop_efficiency *efficiency)
{
    bool has_mpi = false, has_openmp = false;
    LIST_EACH (process, result->processes)
        has_mpi |= process->rank != NONE;
    LIST_EACH (site, result->sites)
        has_openmp |= site->construct == CONSTRUCT_PARALLEL;
    if (!has_mpi)
        efficiency->mpi_parallel = efficiency->mpi_communication = efficiency->mpi_load_balance =
            efficiency->mpi_load_balance_in = efficiency->mpi_load_balance_out = NAN;
    if (!has_openmp)
        efficiency->omp_parallel = efficiency->omp_load_balance = efficiency->omp_scheduling =
            efficiency->omp_serialization = NAN;
}

static void add_region(struct analysis *analysis, int64_t region)
{
    struct region_row *row = LIST_ADD(analysis->regions);
    *row =
        (struct region_row){.name = analysis->result->regions.items[region].name, .elapsed_s = NAN};
    member_list members = members_of(analysis, region, row);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count && members.items[end].job == members.items[first].job)
            end++;
        add_job(row, members.items + first, end - first);
    }
    if (!members.count)
        row->sums = (struct pop_sums){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    row->idle_in_serial_s = row->sums.serial - row->sums.idle_during_mpi;
    row->efficiency = pop_efficiency(&row->sums);
    clear_unused_models(analysis->result, &row->efficiency);
    free(members.items);
}

void analyse_regions(struct analysis *analysis)
{
    add_region(analysis, focus_region(analysis));
    for (int64_t region = 0; region < (int64_t)analysis->result->regions.count; region++)
        if (region != focus_region(analysis) &&
            (analysis->region == NONE || region == GLOBAL_REGION))
            add_region(analysis, region);
}

struct table regions_table(struct analysis *analysis)
{
#define ROW struct region_row
    static const struct column columns[] = {
        COLUMN(name, "Region", NAME, NULL),
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
        COLUMN(processes, NULL, COUNT, NULL),
        COLUMN(threads, NULL, COUNT, NULL),
        UNMEASURED("flops"),
        UNMEASURED("int_ops"),
        UNMEASURED("bytes"),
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
        UNMEASURED("efficiency.device_offload"),
        UNMEASURED("efficiency.gpu_parallel"),
        UNMEASURED("efficiency.gpu_load_balance"),
        UNMEASURED("efficiency.gpu_communication"),
        UNMEASURED("efficiency.gpu_orchestration"),
        COLUMN_AS("time.total_s", sums.capacity, NULL, SECONDS, MEASURED),
        COLUMN_AS("time.useful_s", sums.useful, "Useful work", SECONDS, MEASURED),
        COLUMN_AS("time.mpi_s", sums.mpi, "In MPI", SECONDS, MEASURED),
        COLUMN_AS("time.idle_during_mpi_s", sums.idle_during_mpi, "Workers idle during MPI",
                  SECONDS, MEASURED),
        COLUMN_AS("time.omp_imbalance_s", sums.imbalance, "OpenMP imbalance", SECONDS, MEASURED),
        COLUMN_AS("time.omp_scheduling_s", sums.scheduling, "OpenMP scheduling", SECONDS, MEASURED),
        COLUMN_AS("time.omp_serial_s", idle_in_serial_s, "Workers idle in serial code", SECONDS,
                  MEASURED),
        {0},
    };
#undef ROW
    return TABLE_OF("regions", analysis->regions, columns, .legend = NULL);
}
