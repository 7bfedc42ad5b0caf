#include "analysis/processes.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/breakdown.h"
#include "analysis/places.h"
#include "analysis/threads.h"
#include "screen/screen.h"

static const char *fate_text(const struct analysis *analysis, const struct result_process *process)
{
    static const char *const texts[FATE_COUNT] = {
        [FATE_EXITED] = "exited",   [FATE_REPLACED] = "exec", [FATE_KILLED] = "killed",
        [FATE_ABORTED] = "aborted", [FATE_QUIT] = "quit",     [FATE_RUNNING] = "running",
    };
    return process->signal == NONE
               ? texts[process->fate]
               : analysis_text(analysis, "killed by signal %ld", process->signal);
}

/* The last sample may lie deep in a library, or in its crash handler. So the innermost whole
 * function of the module that holds `main` is named too. */
static const char *sampled_place(const struct analysis *analysis, int64_t leaf)
{
    const struct result_context *contexts = analysis->result->contexts.items;
    const struct result_function *functions = analysis->result->functions.items;
    int64_t root = leaf, own = leaf;
    while (contexts[root].parent != NONE)
        root = contexts[root].parent;
    while (own != root && (contexts[own].inlined || functions[contexts[own].function].module !=
                                                        functions[contexts[root].function].module))
        own = contexts[own].parent;
    const char *text = place_text(analysis, context_place(analysis->result, leaf));
    return own == leaf ? text
                       : analysis_text(analysis, "%s, in a call of %s",
                                       place_text(analysis, context_place(analysis->result, own)),
                                       functions[contexts[leaf].function].name);
}

static const char *whereabouts(const struct analysis *analysis,
                               const struct result_process *process)
{
    const struct result *result = analysis->result;
    if (process->fate == FATE_EXITED || process->fate == FATE_REPLACED)
        return NULL;
    if (process->last_site != NONE) {
        const struct result_site *site = &result->sites.items[process->last_site];
        return analysis_text(analysis, "in %s, called from %s", site->name,
                             place_text(analysis, site_place(result, site)));
    }
    if (process->last_context != NONE && process->is_blocked)
        return analysis_text(analysis, "blocked in %s",
                             sampled_place(analysis, process->last_context));
    return process->last_context == NONE
               ? "never sampled"
               : analysis_text(analysis, "last sampled in %s",
                               sampled_place(analysis, process->last_context));
}

static int compare_processes(const void *left, const void *right)
{
    const struct process_row *a = left, *b = right;
    return a->rank != b->rank ? COMPARE((uint64_t)a->rank, (uint64_t)b->rank)
                              : COMPARE(a->id, b->id);
}

static void list_processes(const struct analysis *analysis, process_list *rows)
{
    const struct result *result = analysis->result;
    double *cpu = NEW(double, result->processes.count);
    struct counted *done = NEW(struct counted, result->processes.count);
    LIST_EACH (thread, *threads_of(analysis)) {
        cpu[result->threads.items[thread->id].process] += thread->cpu_s;
        counted_add(&done[result->threads.items[thread->id].process], &thread->counted);
    }
    LIST_EACH (time, result->process_times) {
        const struct result_process *process = &result->processes.items[time->process];
        if (time->region != focus_region(analysis) || !selects_process(analysis, time->process))
            continue;
        struct breakdown breakdown = breakdown_of(result, time);
        const struct pop_process *times = &breakdown.times;
        struct process_row *row = LIST_ADD(*rows);
        *row = (struct process_row){
            .name = process->name,
            .node = result->nodes.items[process->node].name,
            .fate = fate_text(analysis, process),
            .where = whereabouts(analysis, process),
            .id = time->process,
            .rank = process->rank,
            .pid = process->pid,
            .threads = (int64_t)fmin(times->threads, 0x1p60),
            .exit_code = process->exit_code,
            .instructions = time->instructions,
            .elapsed_s = seconds(time->elapsed),
            .useful_s = times->useful,
            .mpi_s = times->mpi,
            .gpu_s = time->gpu_calls ? times->gpu : NAN,
            .omp_s = times->imbalance + times->scheduling + times->serial,
            .waiting_s = times->imbalance + times->serial - times->idle_during_mpi +
                         fmax(breakdown.causes[CAUSE_IDLE], 0),
            .peak_memory = process->peak_memory,
            .cpu_s = process->pool == NONE ? cpu[time->process] : NAN,
            .work = work_figures(analysis, &done[time->process], analysis->region),
            .outside_mpi_s =
                seconds(time->elapsed) - (times->mpi + times->idle_during_mpi) / times->threads,
        };
        memcpy(row->causes, breakdown.causes, sizeof row->causes);
    }
    LIST_SORT(*rows, compare_processes);
    free(done);
    free(cpu);
}
ANALYSIS_LIST(process_list, processes_of, list_processes)

static struct table ranks_table(const struct analysis *analysis)
{
#define ROW struct process_row
    static const struct column columns[] = {
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(name, "Program", NAME, NULL),
        COLUMN(node, "Node", TEXT, NULL),
        COLUMN(pid, NULL, ID, NULL),
        COLUMN(threads, "Threads", COUNT, NULL),
        COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
        COLUMN(useful_s, "Useful", SECONDS, MEASURED),
        COLUMN(mpi_s, "MPI", SECONDS, MEASURED),
        COLUMN(omp_s, "OpenMP", SECONDS, MEASURED),
        COLUMN(cpu_s, NULL, SECONDS, MEASURED),
        COLUMN(outside_mpi_s, NULL, SECONDS, MEASURED),
        COLUMN(exit_code, NULL, ID, NULL),
        COLUMN(fate, "End", TEXT, NULL),
        COLUMN(where, NULL, TEXT, NULL),
        MAIN_WORK_COLUMNS("FLOPs", NULL, NULL),
        WORK_COLUMN(instructions, NULL, AMOUNT),
        WHOLE_COLUMN,
        COLUMN(gpu_s, "GPU runtime", SECONDS, MEASURED),
        CAUSE_COLUMNS("", NULL, NULL, NULL, NULL, NULL, NULL),
        CAUSE_COLUMN("", IDLE, idle, NULL, MEASURED),
        COLUMN_AS("peak_memory_bytes", peak_memory, "Peak memory", BYTES, MEASURED),
        {0},
    };
#undef ROW
    return TABLE_OF(
        "ranks", *processes_of(analysis), columns,
        "Useful, MPI and OpenMP (waiting, scheduling and idling) are summed over threads.",
        "No process was measured.");
}

static struct table endings_table(const struct analysis *analysis)
{
    process_list rows = {0};
    LIST_EACH (process, *processes_of(analysis))
        if (process->where)
            *LIST_ADD(rows) = *process;
    return OWNED_TABLE(analysis, "endings", rows, ranks_table(analysis).columns, .legend = NULL);
}

/* Long places do not fit in a column. */
static void show_ranks(struct screen *screen, const struct analysis *analysis,
                       const struct table *table)
{
    screen_whole_table(screen, table);
    LIST_EACH (process, *processes_of(analysis)) {
        const char *lead = process->rank == NONE
                               ? analysis_text(analysis, "pid %ld: ", process->pid)
                               : analysis_text(analysis, "rank %ld: ", process->rank);
        if (process->where &&
            (!screen->limit || (size_t)(process - processes_of(analysis)->items) < screen->limit))
            screen_paragraph(screen, lead, process->where, SIZE_MAX);
    }
}

const struct view ranks_view = {"ranks", "each process: its times, how it ended and where",
                                .build = ranks_table, .show = show_ranks};

const struct view endings_view = {.build = endings_table, .left_out_of = JSON};
