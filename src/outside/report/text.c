/* Plain text, with no colour, so that it reads the same in a batch log. */
#include "passes/advice/text.h"
#include "analysis/conclusion_views.h"
#include "analysis/shapes.h"
#include "passes/advice/advice.h"
#include "passes/roofline/roofline.h"
#include "report/report.h"
#include "report/summary.h"

#define SUMMARY_DETAILS 3

static void show_view(struct screen *screen, const struct analysis *analysis,
                      const struct view *view)
{
    const struct table *table = shown_table(analysis, view);
    if (!table->count)
        screen_line(screen, "%s", table->when_empty);
    else if (view->show)
        view->show(screen, view->follows & BY_TIME ? hotspots_analysis(analysis) : analysis, table);
    else
        screen_whole_table(screen, table);
}

void report_text(const struct report *report)
{
    struct screen screen = {.width = report->view ? report->width : REPORT_WIDTH,
                            .limit = report->limit};
    const struct result_run *run = report->analysis->result->runs.items;
    const struct view *view =
        !report->view && run->kind == RUN_MACHINE ? &machine_view : report->view;
    if (view && !run->complete)
        screen_line(&screen, "The profile is partial; see the warnings view.");
    if (view && cut_text(report->analysis))
        screen_line(&screen, "Only %s.", cut_text(report->analysis));
    if (view)
        show_view(&screen, report->analysis, view);
    else if (cut_text(report->analysis))
        screen_cut_summary(&screen, report->analysis, report->path);
    else
        screen_summary(&screen, report->analysis, report->path);
    screen_print(&screen, report->stream);
}

static void report_roofline_summary(const struct report *report)
{
    struct screen screen = {.width = REPORT_WIDTH, .limit = report->limit};
    screen_heading(&screen, report->analysis, conclusions_of(report->analysis)->verdict);
    show_view(&screen, report->analysis, &roofline_view);
    if (advice_of(report->analysis)->facts)
        show_view(&screen, report->analysis, &advice_view);
    screen_line(&screen, "More: eaves report %s loops (or source, counts, summary; see --help)",
                report->path);
    screen_print(&screen, report->stream);
}

static void report_advice_summary(const struct report *report)
{
    struct screen screen = {.width = REPORT_WIDTH, .limit = report->limit};
    screen_heading(&screen, report->analysis, advice_of(report->analysis)->headline);
    screen_advice(&screen, report->analysis, SUMMARY_DETAILS);
    screen_warnings(&screen, report->analysis, "Warning: ");
    screen_line(&screen, "More: eaves report %s advice (or dependences, accesses, cache, offload)",
                report->path);
    screen_print(&screen, report->stream);
}

void report_outcome(const struct report *report)
{
    if (report->analysis->result->traces.count && advice_of(report->analysis)->rows.count)
        report_advice_summary(report);
    else if (roofline_of(report->analysis)->rows.count)
        report_roofline_summary(report);
    else
        report_text(report);
}
