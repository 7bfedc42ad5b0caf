#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/conclusion_views.h"
#include "analysis/hotspots.h"
#include "analysis/processes.h"
#include "analysis/region_views.h"
#include "analysis/shapes.h"
#include "base/text.h"
#include "report/report.h"
#include "screen/screen.h"
#include "sources/cpu/cpu.h"
#include "sources/gpu/devices.h"

#define HOTSPOTS_OF_CUT 16

/* How much of each part there is room for. */
struct allowance {
    size_t hotspots, findings, warnings, endings;
};

static const char *amount_of(const struct analysis *analysis, int64_t count)
{
    return number_text(analysis, (double)count);
}

static void screen_work(struct screen *screen, const struct analysis *analysis)
{
    const struct work_figures *work = &run_of(analysis)->work;
    if (work->instructions == NONE)
        return;
    char *shares = work->flops ? text_format(" (%.0f%% vector", 100 * work->vector_share) : NULL;
    if (work->masked_share > 0)
        text_append(&shares, ", %.0f%% masked", 100 * work->masked_share);
    screen_line(screen, "  Counted%s: %s FLOPs%s%s, %s integer operations, %s bytes",
                work->is_whole ? "" : " in part", amount_of(analysis, work->flops),
                shares ? shares : "", shares ? ")" : "", amount_of(analysis, work->int_ops),
                amount_of(analysis, work->bytes));
    if (isfinite(run_of(analysis)->time_error))
        screen_line(screen, "  Times are without the %s that counting added, and are within %.1f%%",
                    duration_text(analysis, run_of(analysis)->added_s),
                    100 * run_of(analysis)->time_error);
    free(shares);
}

void screen_heading(struct screen *screen, const struct analysis *analysis, const char *verdict)
{
    const struct run_row *run = run_of(analysis);
    char *facts = text_duration(run->elapsed_s);
    if (run->ranks)
        text_append(&facts, ", %ld rank%s", run->ranks, text_plural(run->ranks));
    if (run->threads > MAX(run->ranks, 1))
        text_append(&facts, ", %ld threads", run->threads);
    if (run->nodes)
        text_append(&facts, " on %ld node%s", run->nodes, text_plural(run->nodes));
    if (gpus_of(analysis)->rows.count)
        text_append(&facts, ", %zu GPU%s", gpus_of(analysis)->rows.count,
                    text_plural((int64_t)gpus_of(analysis)->rows.count));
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
    screen_paragraph(screen, "eaves: ", verdict, 2);
    screen_line(screen, "  %s", run->command);
    screen_line(screen, "  %s", facts);
    screen_work(screen, analysis);
    if (isfinite(analysis_region(analysis)->ipc))
        screen_line(screen, "  Useful time: %.2f instructions a cycle, at %.2f GHz",
                    analysis_region(analysis)->ipc, analysis_region(analysis)->frequency_hz / 1e9);
    screen_line(screen, "%s", "");
    free(facts);
}

static bool ended_alike(const struct process_row *a, const struct process_row *b)
{
    return b->where && a->rank != NONE && b->rank != NONE && !strcmp(a->fate, b->fate) &&
           !strcmp(a->where, b->where);
}

/* Ranks that ended in the same way and place share a line. */
static void add_ending(struct screen *screen, const struct analysis *analysis, size_t first,
                       bool *told)
{
    const struct process_row *processes = processes_of(analysis)->items, *model = &processes[first];
    LIST(int64_t) ranks = {0};
    for (size_t i = first; i < processes_of(analysis)->count; i++) {
        if (ended_alike(model, &processes[i])) {
            *LIST_ADD(ranks) = processes[i].rank;
            told[i] = true;
        }
    }
    char *list = text_ranges(ranks.items, ranks.count);
    if (ranks.count)
        screen_line(screen, "  rank%s %.30s %s: %s", text_plural((int64_t)ranks.count), list,
                    model->fate, model->where);
    else
        screen_line(screen, "  %s (pid %ld) %s: %s", model->name, model->pid, model->fate,
                    model->where);
    free(list);
    free(ranks.items);
}

static void add_endings(struct screen *screen, const struct analysis *analysis, size_t most)
{
    bool *told = NEW(bool, processes_of(analysis)->count);
    size_t shown = 0;
    for (size_t i = 0;
         !run_of(analysis)->complete && i < processes_of(analysis)->count && shown <= most; i++) {
        if (told[i] || !processes_of(analysis)->items[i].where)
            continue;
        if (!shown)
            screen_line(screen, "The profile is partial. Where the processes were:");
        if (shown++ < most)
            add_ending(screen, analysis, i, told);
        else
            screen_line(screen, "  The ranks view lists the rest.");
    }
    if (shown)
        screen_line(screen, "%s", "");
    free(told);
}

static void add_regions(struct screen *screen, const struct analysis *analysis, size_t room)
{
    struct table table = region_list_table(analysis);
    size_t most = MIN(room, 5);
    if (!table.count || analysis->region != NONE)
        return;
    screen_line(screen, "%s", "");
    screen_table(screen, &table, most);
    if (table.count > most)
        screen_line(screen, "More in the regions view: %zu", table.count - most);
}

static void add_hotspots(struct screen *screen, const struct analysis *analysis, size_t most)
{
    analysis = hotspots_analysis(analysis);
    struct table table = *analysis_get(analysis, &functions_view);
    size_t shown = 0;
    while (shown < MIN(most, table.count) && functions_of(analysis)->items[shown].self.cpu > 0)
        shown++;
    if (!shown)
        return;
    const struct run_row *run = run_of(analysis);
    char *error = run->samples
                      ? text_format(", so shares are within %.1f points", 100 * run->sampling_error)
                      : text_copy("");
    screen_line(screen, "%s", "");
    screen_line(screen, "Hotspots in %s of CPU time (%ld sample%s%s)",
                duration_text(analysis, run->cpu_s), run->samples, text_plural(run->samples),
                error);
    screen_table(screen, &table, shown);
    free(error);
}

static void add_findings(struct screen *screen, const struct analysis *analysis, size_t most)
{
    if (conclusions_of(analysis)->findings.count)
        screen_line(screen, "%s", "");
    for (size_t i = 0; i < MIN(most, conclusions_of(analysis)->findings.count); i++)
        screen_finding(screen, analysis, i, 2);
    char *rest = NULL;
    for (size_t i = most; i < conclusions_of(analysis)->findings.count; i++)
        text_append(&rest, "%s%s", rest ? "; " : "",
                    conclusions_of(analysis)->findings.items[i].kind->name);
    if (rest)
        screen_line(screen, "More in the findings view: %s", rest);
    free(rest);
}

static void add_pointer(struct screen *screen, const char *path)
{
    char *fitted = text_in_columns(path, MIN(text_width(path), 64));
    screen_line(screen, "More: eaves report %s VIEW (see --help)", fitted);
    free(fitted);
}

void screen_cut_summary(struct screen *screen, const struct analysis *analysis, const char *path)
{
    double cpu = weights_of(hotspots_analysis(analysis))->total.cpu, all = run_of(analysis)->cpu_s;
    screen_paragraph(screen, "eaves: ",
                     analysis_text(analysis, "%sOnly %s: %s of the %s of CPU time.",
                                   run_of(analysis)->complete ? "" : "PARTIAL. ",
                                   cut_text(analysis), duration_text(analysis, cpu),
                                   duration_text(analysis, all)),
                     3);
    screen_line(screen, "  %s", run_of(analysis)->command);
    add_hotspots(screen, analysis, HOTSPOTS_OF_CUT);
    screen_line(screen, "%s", "");
    screen_line(screen,
                "Efficiencies and findings are only known for whole regions; see --region.");
    add_pointer(screen, path);
}

static void compose(struct screen *screen, const struct analysis *analysis, const char *path,
                    struct allowance room)
{
    screen_heading(screen, analysis, conclusions_of(analysis)->verdict);
    add_endings(screen, analysis, room.endings);
    screen_efficiencies(screen, analysis);
    add_regions(screen, analysis, room.hotspots);
    EACH_SOURCE (source)
        if (source->summarise)
            source->summarise(screen, analysis, room.hotspots);
    add_hotspots(screen, analysis,
                 gpus_of(analysis)->rows.count ? (room.hotspots + 1) / 2 : room.hotspots);
    add_findings(screen, analysis, room.findings);
    screen_line(screen, "%s", "");
    for (size_t i = 0; i < MIN(room.warnings, conclusions_of(analysis)->warnings.count); i++)
        screen_paragraph(screen, "Warning: ", conclusions_of(analysis)->warnings.items[i].text, 2);
    if (conclusions_of(analysis)->warnings.count > room.warnings)
        screen_line(screen, "More in the warnings view: %zu",
                    conclusions_of(analysis)->warnings.count - room.warnings);
    add_pointer(screen, path);
}

void screen_summary(struct screen *screen, const struct analysis *analysis, const char *path)
{
    static const struct allowance attempts[] = {
        {8, 4, 4, 8}, {6, 3, 4, 8}, {5, 3, 3, 6}, {5, 2, 3, 6},
        {4, 2, 2, 4}, {4, 1, 2, 4}, {3, 1, 1, 3}, {1, 1, 1, 1},
    };
    for (size_t i = 0; i < LENGTH(attempts) && (!i || screen->lines.count > SUMMARY_HEIGHT); i++) {
        text_list_free(&screen->lines);
        compose(screen, analysis, path, attempts[i]);
    }
}
