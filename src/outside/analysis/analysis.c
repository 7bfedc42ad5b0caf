#include "analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"

#define LONGEST_REGION_LIST 400

struct table warnings_table(struct analysis *analysis)
{
#define ROW struct warning_row
    static const struct column columns[] = {COLUMN(text, "Warning", TEXT, NULL), {0}};
#undef ROW
    return TABLE_OF("warnings", analysis->warnings, columns, .when_empty = "No warnings.");
}

struct table tags_table(struct analysis *analysis)
{
#define ROW struct result_tag
    static const struct column columns[] = {
        COLUMN(key, "Tag", TEXT, NULL), COLUMN(value, "Value", NAME, NULL), {0}};
#undef ROW
    return TABLE_OF("tags", analysis->result->tags, columns, "`eaves compare` shows them.",
                    "The run has no tags; give some with `eaves run --tag KEY=VALUE`.");
}

const char *tags_text(struct analysis *analysis)
{
    char *text = NULL;
    LIST_EACH (tag, analysis->result->tags)
        text_append(&text, "%s%s=%s", text ? " " : "", tag->key, tag->value);
    return analysis_keep(analysis, text);
}

const struct view views[] = {
    {"regions", "the efficiency tree and time split of each region", regions_table, false},
    {"findings", "what to change, by the time it could save", findings_table, false},
    {"functions", "CPU time by function", functions_table, false},
    {"modules", "CPU time by program and library", modules_table, false},
    {"lines", "CPU time by source line", lines_table, false},
    {"top-down", "the call tree, from main to the leaves", top_down_table, false},
    {"bottom-up", "each function, and through which callers it got its time", bottom_up_table,
     false},
    {"utilisation", "each function's time by how many cores were busy", utilisation_table, false},
    {"threads", "useful, waiting and off-CPU time of each thread", threads_table, false},
    {"timeline", "each thread's states over the run", timeline_table, false},
    {"ranks", "each process: its times, how it ended and where", ranks_table, false},
    {"mpi", "MPI call sites, with their spread over ranks", mpi_table, false},
    {"openmp", "parallel regions and tasks", openmp_table, false},
    {"warnings", "what is missing or doubtful, and why", warnings_table, false},
    {"loops", "time, trips and work of each loop, with its parts", loops_table, false},
    {"loop-parts", "the bodies, peels and remainders of the loops", loop_parts_table, false},
    {"counts", "each function's calls, operations and bytes", counts_table, true},
    {"roofline", "rates, and the room under the machine's roofs", roofline_table, false},
    {"advice", "which loops to vectorize, thread or offload, and why", advice_table, false},
    {"dependences", "what passes from trip to trip of each hot loop", dependences_table, false},
    {"accesses", "the strides and misses of each hot loop's accesses", accesses_table, false},
    {"cache", "simulated misses and traffic by loop, function and region", cache_table, false},
    {"offload", "the terms of the model for each device", offload_table, false},
    {"build", "what the executed code says of the compiler's flags", build_table, false},
    {"source", "the hot lines in their source, with time and counts", source_table, false},
    {"counters", "each region's events, and the metrics of their groups", counters_table, false},
    {"events", "each function's events", events_table, true},
    {"timers", "TAU's table: exclusive and inclusive figures, by thread", timers_table, false},
    {"user-events", "the numbers that the program gave to TAU", statistics_table, false},
    {"gpus", "each GPU's time in kernels, in copies and idle", gpus_table, false},
    {"kernels", "the GPUs' kernels, with their time and work", kernels_table, false},
    {"copies", "copies to, from and on each GPU", copies_table, false},
    {"launches", "kernels and copies by the call path that launched them", launches_table, false},
    {"gpu-calls", "the host's time in the GPU's runtime, by call", gpu_calls_table, false},
    {"gpu-timeline", "each GPU's states over the run", gpu_timeline_table, false},
    {"gpu-counters", "what NVIDIA's counters read, by marker and kernel", gpu_counters_table,
     false},
    {"quality", "how far the measurement can be trusted", quality_table, false},
    {"tags", "the labels that `eaves run --tag` gave", tags_table, false},
    {"machine", "the topology and the roofs", roofs_table, true},
    {0},
};

const struct view *view_of(struct table (*table)(struct analysis *analysis))
{
    const struct view *view = views;
    while (view->table != table)
        view++;
    return view;
}

bool selects_process(const struct analysis *analysis, int64_t process)
{
    if (analysis->rank == NONE)
        return true;
    const struct result_pool *pool = result_pool_of(analysis->result, process);
    int64_t rank = analysis->result->processes.items[process].rank;
    return (pool ? pool->first_rank : rank) >= analysis->rank &&
           (pool ? pool->last_rank : rank) <= analysis->last_rank;
}

bool selects_thread(const struct analysis *analysis, int64_t thread)
{
    return selects_process(analysis, analysis->result->threads.items[thread].process);
}

bool is_in_focus(const struct analysis *analysis, int64_t region_set)
{
    return id_list_has(&analysis->focus_sets, region_set);
}

bool selects(const struct analysis *analysis, int64_t thread, int64_t region_set)
{
    return selects_thread(analysis, thread) &&
           (analysis->region == NONE || is_in_focus(analysis, region_set));
}

static bool select_region(struct analysis *analysis, const char *typed, struct error *error)
{
    const char *name = analysis_keep(analysis, text_valid(typed));
    struct nearest nearest = {.wanted = name};
    char *seen = NULL;
    LIST_EACH (region, analysis->result->regions)
        if (!strcmp(region->name, name))
            analysis->region = region - analysis->result->regions.items;
    if (analysis->region != NONE)
        return true;
    LIST_EACH (region, analysis->result->regions) {
        nearest_consider(&nearest, region->name);
        if (!seen || strlen(seen) < LONGEST_REGION_LIST)
            text_append(&seen, "%s%.60s", seen ? ", " : "", region->name);
        else if (!text_ends_with(seen, "..."))
            text_append(&seen, ", ...");
    }
    return fail(error, "this run has no region \"%.200s\"; did you mean \"%.200s\"? It has: %s",
                name, nearest.found, analysis_keep(analysis, seen));
}

static bool select_ranks(struct analysis *analysis, int64_t rank, int64_t last, struct error *error)
{
    int64_t highest = NONE;
    LIST_EACH (process, analysis->result->processes) {
        highest = MAX(highest, process->rank);
        if (process->rank >= rank && process->rank <= last)
            analysis->rank = rank;
    }
    analysis->last_rank = MIN(last, highest);
    if (highest == NONE)
        return fail(error, "this run has no MPI ranks; leave out --rank");
    return analysis->rank != NONE ||
           fail(error, "this run has no data of rank %ld; its ranks go from 0 to %ld", rank,
                highest);
}

/* A pool is selected only as a whole. */
static void warn_of_split_pool(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    LIST_EACH (process, result->processes) {
        const struct result_pool *pool =
            process->pool == NONE ? NULL : &result->pools.items[process->pool];
        if (!pool || selects_process(analysis, pool->process) ||
            !selects_process(analysis, process - result->processes.items))
            continue;
        analysis->splits_pool = true;
        LIST_ADD(analysis->warnings)->text =
            analysis_text(analysis,
                          "The threads, hotspots and sites of rank %ld are in a pool, and are left "
                          "out. --rank %ld-%ld shows it.",
                          process->rank, pool->first_rank, pool->last_rank);
        return;
    }
}

bool analysis_open(struct analysis *analysis, const struct result *result,
                   struct selection selection, struct error *error)
{
    *analysis =
        (struct analysis){.result = result, .region = NONE, .rank = NONE, .last_rank = NONE};
    if ((selection.region && !select_region(analysis, selection.region, error)) ||
        (selection.rank != NONE &&
         !select_ranks(analysis, selection.rank, selection.last_rank, error)))
        return false;
    warn_of_split_pool(analysis);
    LIST_EACH (warning, result->warnings)
        LIST_ADD(analysis->warnings)->text = warning->text;
    analysis->focus_sets = result_sets_with(result, focus_region(analysis));
    weigh_work(analysis);
    weigh_contexts(analysis);
    analyse_machine(analysis);
    analyse_regions(analysis);
    analyse_threads(analysis);
    analyse_processes(analysis);
    analyse_functions(analysis);
    analyse_events(analysis);
    analyse_sites(analysis);
    analyse_gpus(analysis);
    analyse_operations(analysis);
    analyse_run(analysis);
    analyse_findings(analysis);
    return true;
}

void analysis_free(struct analysis *analysis)
{
    void *owned[] = {
        analysis->weights,
        analysis->regions.items,
        analysis->threads.items,
        analysis->processes.items,
        analysis->functions.items,
        analysis->mpi.items,
        analysis->openmp.items,
        analysis->findings.items,
        analysis->warnings.items,
        analysis->modules.items,
        analysis->lines.items,
        analysis->top_down.items,
        analysis->bottom_up.items,
        analysis->timeline.items,
        analysis->focus_sets.items,
        analysis->counts,
        analysis->counted_sets.items,
        analysis->members.items,
        analysis->machine.items,
        analysis->roofs.items,
        analysis->by_work.items,
        analysis->loops.items,
        analysis->loop_parts.items,
        analysis->loop_listing.items,
        analysis->source.items,
        analysis->roofline.items,
        analysis->charts.items,
        analysis->counters.items,
        analysis->timers.items,
        analysis->statistics.items,
        analysis->quality.items,
        analysis->advice.items,
        analysis->dependences.items,
        analysis->accesses.items,
        analysis->offload.items,
        analysis->build_notes.items,
        analysis->cache.items,
        analysis->gpus.items,
        analysis->kernels.items,
        analysis->kernel_totals.items,
        analysis->copies.items,
        analysis->launches.items,
        analysis->gpu_calls.items,
        analysis->gpu_timeline.items,
        analysis->gpu_counters.items,
    };
    for (size_t i = 0; i < LENGTH(owned); i++)
        free(owned[i]);
    text_list_free(&analysis->texts);
}
