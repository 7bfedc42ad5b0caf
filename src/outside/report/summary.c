/* One screen: the verdict, the efficiencies, the hotspots, and what to do first. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"
#include "report/page.h"
#include "report/report.h"

/* How much of each part there is room for. */
struct allowance {
    size_t hotspots, findings, warnings, endings;
};

void page_heading(struct page *page, struct analysis *analysis, const char *verdict)
{
    const struct run_row *run = &analysis->run;
    char *facts = text_duration(run->elapsed_s);
    if (run->ranks)
        text_append(&facts, ", %ld rank%s", run->ranks, text_plural(run->ranks));
    if (run->threads > MAX(run->ranks, 1))
        text_append(&facts, ", %ld threads", run->threads);
    if (run->nodes)
        text_append(&facts, " on %ld node%s", run->nodes, text_plural(run->nodes));
    if (analysis->gpus.count)
        text_append(&facts, ", %zu GPU%s", analysis->gpus.count,
                    text_plural((int64_t)analysis->gpus.count));
    if (isfinite(run->startup_s))
        text_append(&facts, "; start-up %s", duration_text(analysis, run->startup_s));
    if (isfinite(run->utilisation))
        text_append(&facts, "; %.1f of %ld cores busy", run->busy_cores, run->cores);
    if (run->exit_code > 0)
        text_append(&facts, "; exit code %ld", run->exit_code);
    if (run->selected_ranks)
        text_append(&facts, "; showing rank%s %s", run->rank == NONE ? "s" : "",
                    run->selected_ranks);
    if (analysis->result->tags.count)
        text_append(&facts, "; %s", tags_text(analysis));
    page_paragraph(page, "eaves: ", verdict, 2);
    page_line(page, "  %s", run->command);
    page_line(page, "  %s", facts);
    page_work(page, analysis);
    if (isfinite(analysis_region(analysis)->ipc))
        page_line(page, "  Useful time: %.2f instructions a cycle, at %.2f GHz",
                  analysis_region(analysis)->ipc, analysis_region(analysis)->frequency_hz / 1e9);
    page_line(page, "%s", "");
    free(facts);
}

static bool ended_alike(const struct process_row *a, const struct process_row *b)
{
    return b->where && a->rank != NONE && b->rank != NONE && !strcmp(a->fate, b->fate) &&
           !strcmp(a->where, b->where);
}

/* Ranks that ended in the same way and place share a line. */
static void add_ending(struct page *page, struct analysis *analysis, size_t first, bool *told)
{
    const struct process_row *processes = analysis->processes.items, *model = &processes[first];
    LIST(int64_t) ranks = {0};
    for (size_t i = first; i < analysis->processes.count; i++) {
        if (ended_alike(model, &processes[i])) {
            *LIST_ADD(ranks) = processes[i].rank;
            told[i] = true;
        }
    }
    char *list = text_ranges(ranks.items, ranks.count);
    if (ranks.count)
        page_line(page, "  rank%s %.30s %s: %s", text_plural((int64_t)ranks.count), list,
                  model->fate, model->where);
    else
        page_line(page, "  %s (pid %ld) %s: %s", model->name, model->pid, model->fate,
                  model->where);
    free(list);
    free(ranks.items);
}

static void add_endings(struct page *page, struct analysis *analysis, size_t most)
{
    bool *told = NEW(bool, analysis->processes.count);
    size_t shown = 0;
    for (size_t i = 0; !analysis->run.complete && i < analysis->processes.count && shown <= most;
         i++) {
        if (told[i] || !analysis->processes.items[i].where)
            continue;
        if (!shown)
            page_line(page, "The profile is partial. Where the processes were:");
        if (shown++ < most)
            add_ending(page, analysis, i, told);
        else
            page_line(page, "  The ranks view lists the rest.");
    }
    if (shown)
        page_line(page, "%s", "");
    free(told);
}

static void add_regions(struct page *page, struct analysis *analysis, size_t room)
{
    struct table table = region_list_table(analysis);
    size_t most = MIN(room, 5);
    if (!table.count || analysis->region != NONE)
        return;
    page_line(page, "%s", "");
    page_table(page, &table, most);
    if (table.count > most)
        page_line(page, "More in the regions view: %zu", table.count - most);
}

/* The first region's metrics that have values, or without any its events. */
static void add_counters(struct page *page, struct analysis *analysis, size_t most)
{
    struct table table = counters_table(analysis);
    LIST(struct counter_row) shown = {0};
    for (int pass = 0; pass < 2 && shown.count < 2; pass++)
        LIST_EACH (row, analysis->counters)
            if (row->region == analysis->counters.items->region && isfinite(row->value) &&
                !!row->counter == pass && !text_starts_with(row->name, "Runtime"))
                *LIST_ADD(shown) = *row;
    table.rows = shown.items;
    table.count = shown.count;
    if (analysis->counters.count) {
        page_line(page, "%s", "");
        page_table(page, &table, most);
        page_line(page, "The counters view has all events and regions, and says why any is n/a.");
    }
    if (analysis->result->timer_paths.count)
        page_line(page, "The timers view has the program's own timers.");
    free(shown.items);
}

static void add_gpus(struct page *page, struct analysis *analysis, size_t most)
{
    struct table kernels = kernel_totals_table(analysis);
    if (!analysis->gpus.count)
        return;
    page_line(page, "%s", "");
    page_gpu_lanes(page, analysis, (most + 1) / 2);
    page_table(page, &kernels, most);
}

static void add_hotspots(struct page *page, struct analysis *analysis, size_t most)
{
    struct table table = functions_table(analysis);
    size_t shown = 0;
    while (shown < MIN(most, table.count) && analysis->functions.items[shown].self.cpu > 0)
        shown++;
    if (!shown)
        return;
    const struct run_row *run = &analysis->run;
    char *error = run->samples
                      ? text_format(", so shares are within %.1f points", 100 * run->sampling_error)
                      : text_copy("");
    page_line(page, "%s", "");
    page_line(page, "Hotspots in %s of CPU time (%ld sample%s%s)",
              duration_text(analysis, run->cpu_s), run->samples, text_plural(run->samples), error);
    page_table(page, &table, shown);
    free(error);
}

static void add_findings(struct page *page, struct analysis *analysis, size_t most)
{
    if (analysis->findings.count)
        page_line(page, "%s", "");
    for (size_t i = 0; i < MIN(most, analysis->findings.count); i++)
        page_finding(page, analysis, i, 2);
    char *rest = NULL;
    for (size_t i = most; i < analysis->findings.count; i++) {
        const char *title = analysis->findings.items[i].title;
        text_append(&rest, "%s%.*s", rest ? "; " : "", (int)strcspn(title, ":"), title);
    }
    if (rest)
        page_line(page, "More in the findings view: %s", rest);
    free(rest);
}

static void compose(struct page *page, struct analysis *analysis, const char *path,
                    struct allowance room)
{
    page_heading(page, analysis, analysis->run.verdict);
    add_endings(page, analysis, room.endings);
    page_efficiencies(page, analysis);
    add_regions(page, analysis, room.hotspots);
    add_counters(page, analysis, room.hotspots);
    add_gpus(page, analysis, room.hotspots);
    add_hotspots(page, analysis, analysis->gpus.count ? (room.hotspots + 1) / 2 : room.hotspots);
    add_findings(page, analysis, room.findings);
    page_line(page, "%s", "");
    for (size_t i = 0; i < MIN(room.warnings, analysis->warnings.count); i++)
        page_paragraph(page, "Warning: ", analysis->warnings.items[i].text, 2);
    if (analysis->warnings.count > room.warnings)
        page_line(page, "More in the warnings view: %zu", analysis->warnings.count - room.warnings);
    char *fitted = text_in_columns(path, MIN(text_width(path), 64));
    page_line(page, "More: eaves report %s VIEW (see --help)", fitted);
    free(fitted);
}

void page_summary(struct page *page, struct analysis *analysis, const char *path)
{
    static const struct allowance attempts[] = {
        {8, 4, 4, 8}, {6, 3, 4, 8}, {5, 3, 3, 6}, {5, 2, 3, 6},
        {4, 2, 2, 4}, {4, 1, 2, 4}, {3, 1, 1, 3}, {1, 1, 1, 1},
    };
    for (size_t i = 0; i < LENGTH(attempts) && (!i || page->lines.count > SUMMARY_HEIGHT); i++) {
        text_list_free(&page->lines);
        compose(page, analysis, path, attempts[i]);
    }
}
