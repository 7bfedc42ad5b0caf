/* The efficiencies of each region. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "result/gpu_uses.h"

struct member {
    int64_t region, job;
    double elapsed;
    struct pop_process times;
    const struct result_process_time *stored;
};
typedef LIST(struct member) member_list;

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->region != b->region)
        return COMPARE(a->region, b->region);
    return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->times.node, b->times.node);
}

/* Global is made of the processes that count. Any process that names a region has asked for it. */
static member_list find_members(const struct analysis *analysis, struct region_row *rows)
{
    member_list members = {0};
    LIST_EACH (time, analysis->result->process_times) {
        const struct result_process *process = &analysis->result->processes.items[time->process];
        if ((process->job == NONE && time->region == GLOBAL_REGION) ||
            !selects_process(analysis, time->process))
            continue;
        rows[time->region].calls = add_counts(rows[time->region].calls, time->calls);
        if (time->cycles > 0) {
            rows[time->region].cycles += (double)time->cycles;
            rows[time->region].instructions += (double)time->instructions;
            rows[time->region].cycled_s += seconds(time->useful);
        }
        *LIST_ADD(members) = (struct member){
            time->region,
            process->job == NONE ? time->process : process->job,
            seconds(time->elapsed),
            {process->node, (double)MAX(time->threads, 1), seconds(time->useful),
             seconds(time->mpi), seconds(time->imbalance), seconds(time->scheduling),
             seconds(time->serial), seconds(time->idle_during_mpi), seconds(time->gpu)},
            time};
    }
    LIST_SORT(members, compare_members);
    return members;
}

static void add_devices(struct region_row *row, const struct member *members, size_t count,
                        double elapsed, struct gpu_index *index)
{
    LIST(struct gpu_use) all = {0};
    for (size_t i = 0; i < count; i++) {
        struct gpu_uses uses = gpu_uses_in(index, members[i].stored);
        for (size_t each = 0; each < uses.count; each++)
            *LIST_ADD(all) = uses.of[each];
    }
    all.count = gpu_uses_unite(all.items, all.count);
    pop_add_devices(&row->sums, all.items, all.count, elapsed, seconds(1));
    row->devices = MAX(row->devices, (int64_t)all.count);
    free(all.items);
}

static void add_job(struct region_row *row, const struct member *members, size_t count,
                    struct gpu_index *index)
{
    double elapsed = 0, threads = 0;
    for (size_t i = 0; i < count; i++) {
        elapsed = fmax(elapsed, members[i].elapsed);
        row->doubt_s = fmax(row->doubt_s, seconds(members[i].stored->doubt));
    }
    struct pop_process *processes = NEW(struct pop_process, count);
    for (size_t i = 0; i < count; i++) {
        processes[i] = members[i].times;
        /* A rank that reaches MPI_Finalize early waits there for the others, outside Global. */
        if (members[i].region == GLOBAL_REGION)
            pop_add_mpi_wait(&processes[i], elapsed - members[i].elapsed);
        threads += processes[i].threads;
    }
    pop_add_job(&row->sums, processes, count, elapsed);
    free(processes);
    add_devices(row, members, count, elapsed, index);
    row->elapsed_s = fmax(row->elapsed_s, elapsed);
    row->processes = MAX(row->processes, (int64_t)count);
    row->threads = MAX(row->threads, (int64_t)fmin(threads, 0x1p60));
}

/* Visits by single threads count as calls. They give the elapsed time only if there are no others.
 */
static void add_thread_visits(const struct analysis *analysis, struct region_row *rows)
{
    LIST_EACH (time, analysis->result->thread_times) {
        if (time->region == NONE || time->calls == NONE || !selects_thread(analysis, time->thread))
            continue;
        struct region_row *row = &rows[time->region];
        row->calls = add_counts(row->calls, time->calls);
        if (!row->processes) {
            int64_t threads = result_thread_weight(analysis->result, time->thread);
            row->elapsed_s = fmax(row->elapsed_s, length_of(time) / (double)threads);
            row->threads += threads;
        }
    }
}

static void add_work(const struct analysis *analysis, struct region_row *rows)
{
    LIST_EACH (row, analysis->result->work) {
        if (!selects_thread(analysis, row->thread) || !is_program_work(analysis->result, row))
            continue;
        struct counted own = counted_of(analysis->result, row);
        EACH_MEMBER (member, analysis->members, row->region_set)
            counted_add(&rows[member->region].counted, &own);
    }
    for (int64_t region = 0; region < (int64_t)analysis->result->regions.count; region++) {
        rows[region].id = region;
        rows[region].work = work_figures(analysis, &rows[region].counted, region);
    }
}

double region_lost_time(const struct region_row *row)
{
    return row->elapsed_s *
           (1 - (row->devices ? row->efficiency.gpu_parallel : row->efficiency.parallel));
}

/* A region of single threads' visits has the error of the whole run. */
static void judge_times(const struct result *result, struct region_row *row)
{
    const struct result_run *run = result->runs.items;
    row->time_error = run->doubt == NONE ? NAN
                      : row->processes   ? share_of(row->doubt_s, row->elapsed_s)
                                         : share_of(seconds(run->doubt), seconds(run->elapsed));
    row->times_perturbed = run->kind == RUN_CORRECTED
                               ? is_perturbing(row->time_error)
                               : run->kind == RUN_COUNTED || result_counts_events(result);
}

/* Time in MPI is measured whatever the threads did. Useful time is what is left, and is not. */
static void withhold(struct region_row *row, int64_t unseen)
{
    struct pop_efficiency *efficiency = &row->efficiency;
    pop_clear_unused(efficiency, unseen == UNSEEN_OPENMP, false, unseen == UNSEEN_OPENMP);
    efficiency->parallel = efficiency->device_offload = row->lost_s = NAN;
    if (unseen & (UNSEEN_MPI | UNSEEN_OPENMP | UNSEEN_GPU))
        row->sums.useful = NAN;
}

static void finish(struct region_row *row, bool has_mpi, bool has_openmp, bool has_gpu)
{
    struct pop_sums *sums = &row->sums;
    if (!row->processes)
        *sums = POP_UNKNOWN_SUMS;
    row->total_s =
        sums->useful + sums->mpi + sums->gpu + sums->imbalance + sums->scheduling + sums->serial;
    row->idle_in_serial_s = sums->serial - sums->idle_during_mpi;
    row->efficiency = pop_efficiency(sums);
    pop_clear_unused(&row->efficiency, has_mpi, has_openmp, has_gpu);
    row->ipc = share_of(row->instructions, row->cycles);
    row->frequency_hz = share_of(row->cycles, row->cycled_s);
    row->lost_s = region_lost_time(row);
}

/* A loss that rounds to nothing does not outrank a longer region. */
static int compare_by_loss(const void *left, const void *right)
{
    const struct region_row *a = left, *b = right;
    double loss_a = fmax(round(a->lost_s * 1e6), 0), loss_b = fmax(round(b->lost_s * 1e6), 0);
    if (loss_a != loss_b)
        return COMPARE(loss_b, loss_a);
    return a->elapsed_s != b->elapsed_s ? COMPARE(b->elapsed_s, a->elapsed_s)
                                        : strcmp(a->name, b->name);
}

static void choose_rows(struct analysis *analysis, const struct region_row *rows)
{
    int64_t focus = focus_region(analysis);
    *LIST_ADD(analysis->regions) = rows[focus];
    for (int64_t region = 0; region < (int64_t)analysis->result->regions.count; region++)
        if (region != focus && (analysis->region == NONE || region == GLOBAL_REGION))
            *LIST_ADD(analysis->regions) = rows[region];
    list_sort(analysis->regions.items + 1, analysis->regions.count - 1, sizeof *rows,
              compare_by_loss);
}

void analyse_regions(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct region_row *rows = NEW(struct region_row, result->regions.count);
    member_list members = find_members(analysis, rows);
    struct gpu_index index = gpu_index_of(result);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        const struct member *member = &members.items[first];
        while (end < members.count && members.items[end].job == member->job &&
               members.items[end].region == member->region)
            end++;
        add_job(&rows[member->region], member, end - first, &index);
    }
    gpu_index_free(&index);
    add_thread_visits(analysis, rows);
    add_work(analysis, rows);
    bool has_mpi = false, has_openmp = false;
    LIST_EACH (process, result->processes)
        has_mpi |= process->rank != NONE;
    LIST_EACH (site, result->sites)
        has_openmp |= site->construct == CONSTRUCT_PARALLEL;
    for (size_t region = 0; region < result->regions.count; region++) {
        rows[region].name = result->regions.items[region].name;
        finish(&rows[region], has_mpi, has_openmp, result->gpu_calls.count || result->gpus.count);
        judge_times(result, &rows[region]);
        if (result->runs.items->unseen)
            withhold(&rows[region], result->runs.items->unseen);
    }
    if (!rows[GLOBAL_REGION].processes)
        rows[GLOBAL_REGION].elapsed_s = NAN;
    choose_rows(analysis, rows);
    free(members.items);
    free(rows);
}

struct table region_list_table(struct analysis *analysis)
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
                          analysis->regions.items + 1,
                          analysis->regions.count - 1,
                          sizeof(struct region_row),
                          "Lost = Elapsed x (1 - Parallel), or with GPUs (1 - Device). --region "
                          "NAME shows one in full.",
                          .when_empty = NULL};
}

struct table regions_table(struct analysis *analysis)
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
        {0},
    };
#undef ROW
    return TABLE_OF("regions", analysis->regions, columns, .legend = NULL);
}
