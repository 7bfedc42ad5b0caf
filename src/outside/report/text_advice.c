/* The advice as a screen of text. */
#include "analysis/cells.h"
#include "analysis/parts.h"
#include "base/text.h"
#include "report/page.h"

static void page_trace(struct page *page, struct analysis *analysis)
{
    const struct result *result = analysis->result;
    const struct result_trace *trace = result_analysed(result);
    int64_t rank = result->processes.items[result->threads.items[trace->thread].process].rank;
    page_line(page, "  Traced%s: %s instructions in %ld window%s",
              rank == NONE ? "" : analysis_text(analysis, " on rank %ld", rank),
              number_text(analysis, (double)trace->instructions), trace->windows,
              text_plural(trace->windows));
}

static const char *factor_text(struct analysis *analysis, double factor)
{
    return analysis_keep(analysis, figure_text(COLUMN_FACTOR, factor));
}

static void page_verdict(struct page *page, struct analysis *analysis, const struct advice_row *row)
{
    const char *lead = row->action ? analysis_text(analysis, "%ld. ", row->number) : "-  ";
    const char *gain = isfinite(row->speedup_high)
                           ? analysis_text(analysis, " (%s to %s as fast)",
                                           factor_text(analysis, row->speedup_low),
                                           factor_text(analysis, row->speedup_high))
                           : "";
    page_paragraph(page, lead,
                   analysis_text(analysis, "%s, %s%s", row->loop.name, row->label, gain), SIZE_MAX);
    page_paragraph(page, "   Why: ",
                   analysis_text(analysis, "%s%s%s", row->evidence, row->remark ? " " : "",
                                 row->remark ? row->remark : ""),
                   SIZE_MAX);
    if (row->action)
        page_paragraph(page, "   Do:  ", row->action, SIZE_MAX);
}

/* If no loop is to be offloaded, the one that came nearest says why. */
static void page_offload(struct page *page, struct analysis *analysis)
{
    const struct offload_row *best = NULL;
    LIST_EACH (row, analysis->offload) {
        if (row->device != analysis->offload.items->device)
            continue;
        if (row->pays)
            return;
        best = !best || row->copying_speedup > best->copying_speedup ? row : best;
    }
    if (!best) {
        page_line(page, "Offload: no. No hot loop has trips that a device could share.");
        return;
    }
    page_paragraph(
        page, "Offload: ",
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

/* The changes that gain the most, and then the loops with the most time that are to be left. */
static void choose_rows(const struct analysis *analysis, size_t limit, struct advice_row *rows,
                        size_t *count)
{
    size_t changes = 0;
    LIST_EACH (row, analysis->advice)
        changes += !!row->action;
    size_t most_changes = limit - MIN(analysis->advice.count - changes, limit / 3);
    LIST_EACH (row, analysis->advice)
        if (*count < (row->action ? most_changes : limit))
            rows[(*count)++] = *row;
}

void page_advice(struct page *page, struct analysis *analysis, size_t limit, size_t most_details)
{
    struct table table = advice_table(analysis);
    struct advice_row *rows = analysis_new(analysis, table.count, sizeof *rows);
    table.rows = rows;
    table.count = 0;
    choose_rows(analysis, limit ? limit : analysis->advice.count, rows, &table.count);
    page_trace(page, analysis);
    LIST_EACH (note, analysis->build_notes)
        page_paragraph(page, "  Build: ", note->text, SIZE_MAX);
    page_line(page, "%s", "");
    page_table(page, &table, 0);
    if (table.count < analysis->advice.count)
        page_line(page, "%zu more rows; the advice view with --limit 0 shows all.",
                  analysis->advice.count - table.count);
    for (size_t i = 0; i < MIN(table.count, most_details); i++) {
        page_line(page, "%s", "");
        page_verdict(page, analysis, &rows[i]);
    }
    page_line(page, "%s", "");
    page_offload(page, analysis);
    page_paragraph(page, "", table.legend, SIZE_MAX);
}
