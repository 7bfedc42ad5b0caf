#include "analysis/run.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/hotspots.h"
#include "analysis/regions.h"
#include "base/text.h"

static void count_resources(const struct analysis *analysis, struct run_row *run)
{
    const struct result *result = analysis->result;
    LIST_EACH (process, result->processes) {
        run->ranks = MAX(run->ranks, process->world_size);
        if (selects_process(analysis, process - result->processes.items)) {
            run->startup_s = fmax(run->startup_s, seconds(process->startup));
            run->shutdown_s = fmax(run->shutdown_s, seconds(process->shutdown));
            run->peak_memory = MAX(run->peak_memory, process->peak_memory);
        }
    }
    /* The node from which a job was launched is no part of it. */
    bool *is_counted = NEW(bool, result->nodes.count);
    LIST_EACH (process, result->processes) {
        if (is_counted[process->node] || (run->ranks && process->rank == NONE))
            continue;
        is_counted[process->node] = true;
        run->nodes++;
        run->cores = add_counts(run->cores, MAX(result->nodes.items[process->node].cores, 0));
    }
    free(is_counted);
    if (!run->cores)
        run->cores = NONE;
}

static double own_time(const struct analysis *analysis)
{
    LIST_EACH (function, *functions_of(analysis))
        if (!strcmp(function->place.function, OWN_TIME_NAME))
            return function->self.cpu;
    return 0;
}

static const char *ranks_text(const struct analysis *analysis)
{
    if (analysis->rank == NONE)
        return NULL;
    return analysis->rank == analysis->last_rank
               ? analysis_text(analysis, "%ld", analysis->rank)
               : analysis_text(analysis, "%ld-%ld", analysis->rank, analysis->last_rank);
}

static const char *unseen_text(const struct analysis *analysis)
{
    static const struct {
        enum unseen what;
        const char *text;
    } reasons[] = {
        {UNSEEN_MPI, "calls of MPI were not seen"},
        {UNSEEN_OPENMP, "OpenMP's regions were not seen"},
        {UNSEEN_GPU, "the GPU's work was not seen"},
        {UNSEEN_PROCESSES, "some processes were not seen"},
        {UNSEEN_TIES, "several MPI jobs ran at once"},
    };
    char *text = NULL;
    for (size_t i = 0; i < LENGTH(reasons); i++)
        if (analysis->result->runs.items->unseen & reasons[i].what)
            text_append(&text, "%s%s", text ? ", and " : "", reasons[i].text);
    return analysis_keep(analysis, text);
}

static void describe_run(const struct analysis *analysis, struct run_row *run)
{
    const struct result_run *stored = analysis->result->runs.items;
    const struct weight *total = &weights_of(analysis)->total;
    double span =
        analysis->region == NONE ? seconds(stored->elapsed) : analysis_region(analysis)->elapsed_s;
    static const char *const kinds[RUN_KIND_COUNT] = {"native", "counted", "joined", "machine",
                                                      "corrected"};
    bool has_data = analysis->result->processes.count && analysis->left_in_pool == NONE;
    *run = (struct run_row){
        .command = stored->command,
        .region = analysis->region == NONE ? NULL : analysis_region(analysis)->name,
        .rank = analysis->rank == analysis->last_rank ? analysis->rank : NONE,
        .selected_ranks = ranks_text(analysis),
        .started = date_of(analysis, stored->started),
        .eaves_version = stored->eaves_version,
        .exit_code = stored->exit_code,
        .complete = stored->complete,
        .unseen = unseen_text(analysis),
        .processes = (int64_t)(analysis->result->processes.count - analysis->result->pools.count),
        .threads = analysis_region(analysis)->threads,
        .samples = total->samples,
        .elapsed_s = seconds(stored->elapsed),
        .cpu_s = has_data ? total->cpu : NAN,
        .useful_cpu_s = has_data ? total->useful : NAN,
        .overhead_s = total->samples && stored->kind != RUN_CORRECTED ? own_time(analysis) : NAN,
        .system_s = has_data && stored->has_causes ? total->kernel : NAN,
        .peak_memory = NONE,
        .user = stored->user,
        .job_id = stored->job_id,
        .account = stored->account,
        .allocated_cores = stored->allocated_cores,
        .own_cores = stored->allocated_cores > MAX(stored->shared_cores, 0)
                         ? stored->allocated_cores - MAX(stored->shared_cores, 0)
                         : NONE,
        .startup_s = NAN,
        .shutdown_s = NAN,
        .sample_period_s = seconds(MAX(stored->sample_period, stored->longest_period)),
        /* The 95% bound for a share of one half, which is the worst case. */
        .sampling_error =
            total->samples > 0
                ? fmin(0.98 / sqrt(even_samples(analysis, total->samples, total->cpu)), 1)
                : NAN,
        .kind = kinds[stored->kind],
        .times_perturbed = analysis_region(analysis)->times_perturbed,
        .time_error = analysis_region(analysis)->time_error,
        .added_s = seconds(stored->added),
        .counted_region = stored->counted_region,
        .exact_masks = counts_of(analysis)->of ? stored->exact_masks : NONE,
        .work = work_figures(analysis, &counts_of(analysis)->all, analysis->region),
        .busy_cores = has_data ? share_of(total->useful, span) : NAN,
    };
    count_resources(analysis, run);
    run->utilisation = share_of(run->busy_cores, (double)run->cores);
}
ANALYSIS_PART(struct run_row, run_of, describe_run)

int64_t cores_in_use(const struct analysis *analysis)
{
    const struct run_row *run = run_of(analysis);
    double busy = floor(fmin(share_of(run->cpu_s, run->elapsed_s), INT32_MAX) + 0.5);
    return MAX(MAX(analysis_region(analysis)->threads, 1), busy < INT32_MAX ? (int64_t)busy : 0);
}

struct table run_table(const struct run_row *run)
{
#define ROW struct run_row
    static const struct column columns[] = {
        COLUMN(command, NULL, TEXT, NULL),
        COLUMN(exit_code, NULL, ID, NULL),
        COLUMN(complete, NULL, FLAG, NULL),
        COLUMN(ranks, NULL, COUNT, NULL),
        COLUMN(nodes, NULL, COUNT, NULL),
        COLUMN(elapsed_s, NULL, SECONDS, MEASURED),
        COLUMN(cpu_s, NULL, SECONDS, MEASURED),
        COLUMN(verdict, NULL, TEXT, NULL),
        COLUMN(processes, NULL, COUNT, NULL),
        COLUMN(threads, NULL, COUNT, NULL),
        COLUMN(cores, NULL, COUNT, NULL),
        COLUMN(startup_s, NULL, SECONDS, MEASURED),
        COLUMN(shutdown_s, NULL, SECONDS, MEASURED),
        COLUMN(useful_cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(overhead_s, NULL, SECONDS, SAMPLED),
        COLUMN(busy_cores, NULL, RATIO, SAMPLED),
        COLUMN(utilisation, NULL, RATIO, SAMPLED),
        COLUMN(samples, NULL, COUNT, NULL),
        COLUMN(sample_period_s, NULL, SECONDS, NULL),
        COLUMN(sampling_error, NULL, SHARE, MODELLED),
        COLUMN(started, NULL, TEXT, NULL),
        COLUMN(eaves_version, NULL, TEXT, NULL),
        COLUMN_AS("selected_region", region, NULL, TEXT, NULL),
        COLUMN_AS("selected_rank", rank, NULL, ID, NULL),
        COLUMN(kind, NULL, TEXT, NULL),
        COLUMN(times_perturbed, NULL, FLAG, NULL),
        COLUMN(counted_region, NULL, TEXT, NULL),
        COLUMN(exact_masks, NULL, FLAG, NULL),
        MAIN_WORK_COLUMNS(NULL, NULL, NULL),
        OTHER_WORK_COLUMNS(NULL, NULL, NULL, NULL),
        COLUMN(selected_ranks, NULL, TEXT, NULL),
        COLUMN(unseen, NULL, TEXT, NULL),
        COLUMN(added_s, NULL, SECONDS, MODELLED),
        COLUMN(time_error, NULL, SHARE, MODELLED),
        COUNT_ERROR_COLUMN,
        COLUMN(system_s, NULL, SECONDS, SAMPLED),
        COLUMN_AS("peak_memory_bytes", peak_memory, NULL, BYTES, MEASURED),
        COLUMN(user, NULL, TEXT, NULL),
        COLUMN(job_id, NULL, TEXT, NULL),
        COLUMN(account, NULL, TEXT, NULL),
        COLUMN(allocated_cores, NULL, COUNT, NULL),
        COLUMN(own_cores, NULL, COUNT, NULL),
        {0},
    };
#undef ROW
    return (struct table){"run", columns, run, 1, .row_size = sizeof *run};
}

static struct table tags_table(const struct analysis *analysis)
{
#define ROW struct result_tag
    static const struct column columns[] = {
        COLUMN(key, "Tag", TEXT, NULL), COLUMN(value, "Value", NAME, NULL), {0}};
#undef ROW
    return TABLE_OF("tags", analysis->result->tags, columns, "`eaves compare` shows them.",
                    "The run has no tags; give some with `eaves run --tag KEY=VALUE`.");
}

const char *tags_text(const struct analysis *analysis)
{
    char *text = NULL;
    LIST_EACH (tag, analysis->result->tags)
        text_append(&text, "%s%s=%s", text ? " " : "", tag->key, tag->value);
    return analysis_keep(analysis, text);
}

const struct view tags_view = {"tags", "the labels that `eaves run --tag` gave",
                               .build = tags_table, .left_out_of = PAGE};
