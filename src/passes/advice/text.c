#include "passes/advice/text.h"

#include "base/text.h"
#include "passes/advice/advice.h"
#include "passes/advice/patch.h"
#include "screen/cells.h"
#include "screen/screen.h"
#include "sources/accesses/tables.h"

static void screen_trace(struct screen *screen, const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    const struct result_trace *trace = result_analysed(result);
    int64_t rank = result->processes.items[result->threads.items[trace->thread].process].rank;
    screen_line(screen, "  Traced%s: %s instructions in %ld window%s",
                rank == NONE ? "" : analysis_text(analysis, " on rank %ld", rank),
                number_text(analysis, (double)trace->instructions), trace->windows,
                text_plural(trace->windows));
}

static const char *factor_text(const struct analysis *analysis, double factor)
{
    return analysis_keep(analysis, figure_text(COLUMN_FACTOR, factor));
}

static void screen_verdict(struct screen *screen, const struct analysis *analysis,
                           const struct advice_row *row)
{
    const char *lead = row->number != NONE ? analysis_text(analysis, "%ld. ", row->number) : "-  ";
    const char *gain = isfinite(row->speedup_high)
                           ? analysis_text(analysis, " (%s as fast; %s to %s)",
                                           factor_text(analysis, row->speedup),
                                           factor_text(analysis, row->speedup_low),
                                           factor_text(analysis, row->speedup_high))
                           : "";
    screen_paragraph(screen, lead,
                     analysis_text(analysis, "%s, %s%s", row->loop.name, row->label, gain),
                     SIZE_MAX);
    screen_paragraph(screen, "   Why: ",
                     analysis_text(analysis, "%s%s%s", row->evidence, row->remark ? " " : "",
                                   row->remark ? row->remark : ""),
                     SIZE_MAX);
    if (row->action)
        screen_paragraph(screen, "   Do:  ", row->action, SIZE_MAX);
}

/* If no loop is to be offloaded, the one that came nearest says why. */
static void screen_offload(struct screen *screen, const struct analysis *analysis)
{
    const struct offload_row *best = NULL;
    if (advice_of(analysis)->plan.text) {
        screen_paragraph(screen, "Offload: ",
                         analysis_text(analysis, "%s The view offload-plan has its parts.",
                                       advice_of(analysis)->plan.text),
                         SIZE_MAX);
        return;
    }
    LIST_EACH (row, advice_of(analysis)->offload) {
        if (row->device != advice_of(analysis)->offload.items->device)
            continue;
        if (row->pays)
            return;
        best = !best || row->copying_speedup > best->copying_speedup ? row : best;
    }
    if (!best) {
        screen_line(screen,
                    "Offload: no. No hot loop is known to have trips that a device could share.");
        return;
    }
    screen_paragraph(
        screen, "Offload: ",
        analysis_text(analysis,
                      "no. The best case on %s is %s (%s). A visit takes %s, and would be %s as "
                      "fast with its copies, %s with resident data, and %s on the host's threads.",
                      best->device, best->name, best->objection,
                      duration_text(analysis, best->host_s),
                      factor_text(analysis, best->copying_speedup),
                      factor_text(analysis, best->resident_speedup),
                      factor_text(analysis, best->host_s / best->threaded_s)),
        SIZE_MAX);
}

static void screen_patch(struct screen *screen, const struct analysis *analysis)
{
    const struct patch *patch = patch_of(analysis);
    if (patch->directives)
        screen_paragraph(
            screen, "Patch:   ",
            analysis_text(
                analysis,
                "%ld directive%s would make the run %s as fast, by the model. For the diff, "
                "use `eaves report FILE advice --format patch`.",
                patch->directives, text_plural(patch->directives),
                factor_text(analysis, patch->speedup)),
            SIZE_MAX);
}

/* The changes that gain the most, and then the loops with the most time that are to be left. */
static void choose_rows(const struct analysis *analysis, size_t limit, struct advice_row *rows,
                        size_t *count)
{
    size_t changes = 0;
    LIST_EACH (row, advice_of(analysis)->rows)
        changes += row->number != NONE;
    size_t most_changes = limit - MIN(advice_of(analysis)->rows.count - changes, limit / 3);
    LIST_EACH (row, advice_of(analysis)->rows)
        if (*count < (row->number != NONE ? most_changes : limit))
            rows[(*count)++] = *row;
}

void screen_advice(struct screen *screen, const struct analysis *analysis, size_t most_details)
{
    size_t limit = screen->limit;
    struct table table = *analysis_get(analysis, &advice_view);
    struct advice_row *rows = analysis_new(analysis, table.count, sizeof *rows);
    table.rows = rows;
    table.count = 0;
    choose_rows(analysis, limit ? limit : advice_of(analysis)->rows.count, rows, &table.count);
    screen_trace(screen, analysis);
    LIST_EACH (note, advice_of(analysis)->build)
        screen_paragraph(screen, "  Build: ", note->text, SIZE_MAX);
    screen_line(screen, "%s", "");
    screen_table(screen, &table, 0);
    if (table.count < advice_of(analysis)->rows.count)
        screen_line(screen, "%zu more rows; the advice view with --limit 0 shows all.",
                    advice_of(analysis)->rows.count - table.count);
    for (size_t i = 0; i < MIN(table.count, most_details); i++) {
        screen_line(screen, "%s", "");
        screen_verdict(screen, analysis, &rows[i]);
    }
    screen_line(screen, "%s", "");
    screen_patch(screen, analysis);
    screen_offload(screen, analysis);
    screen_paragraph(screen, "", table.legend, SIZE_MAX);
}
