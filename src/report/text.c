/* Plain text, with no colour, so that it reads the same in a batch log. */
#include "analysis/parts.h"
#include "report/page.h"
#include "report/report.h"

static void show_table(struct page *page, const struct report *report, const struct table *table)
{
    page_table(page, table, report->limit);
    if (report->limit && table->count > report->limit)
        page_line(page, "%zu more rows; --limit 0 shows all.", table->count - report->limit);
    page_line(page, "%s", "");
    page_paragraph(page, "", table->legend, SIZE_MAX);
}

static void show_regions(struct page *page, const struct report *report, const struct table *table)
{
    struct table others = region_list_table(report->analysis);
    page_efficiencies(page, report->analysis, 0);
    if (table->count > 1) {
        page_line(page, "%s", "");
        show_table(page, report, &others);
    }
}

static void show_findings(struct page *page, const struct report *report, const struct table *table)
{
    for (size_t finding = 0; finding < table->count; finding++)
        page_finding(page, report->analysis, finding, SIZE_MAX);
}

static void show_timeline(struct page *page, const struct report *report, const struct table *table)
{
    (void)table;
    page_timeline(page, report->analysis, report->limit);
}

static void show_warnings(struct page *page, const struct report *report, const struct table *table)
{
    (void)table;
    LIST_EACH (warning, report->analysis->warnings)
        page_paragraph(page, "- ", warning->text, SIZE_MAX);
}

/* Long places do not fit in a column. */
static void show_ranks(struct page *page, const struct report *report, const struct table *table)
{
    show_table(page, report, table);
    LIST_EACH (process, report->analysis->processes) {
        const char *lead = process->rank == NONE
                               ? analysis_text(report->analysis, "pid %ld: ", process->pid)
                               : analysis_text(report->analysis, "rank %ld: ", process->rank);
        if (process->where &&
            (!report->limit ||
             (size_t)(process - report->analysis->processes.items) < report->limit))
            page_paragraph(page, lead, process->where, SIZE_MAX);
    }
}

static void show_view(struct page *page, const struct report *report)
{
    static const struct {
        struct table (*table)(struct analysis *analysis);
        void (*show)(struct page *page, const struct report *report, const struct table *table);
    } layouts[] = {
        {regions_table, show_regions},   {findings_table, show_findings},
        {timeline_table, show_timeline}, {warnings_table, show_warnings},
        {ranks_table, show_ranks},       {NULL, show_table},
    };
    struct table table = report->view->table(report->analysis);
    size_t layout = 0;
    while (layouts[layout].table && layouts[layout].table != report->view->table)
        layout++;
    if (!report->analysis->run.complete)
        page_line(page, "The profile is partial; see the warnings view.");
    if (table.count)
        layouts[layout].show(page, report, &table);
    else
        page_line(page, "%s", table.when_empty);
}

void report_text(const struct report *report)
{
    struct page page = {.width = report->view ? report->width : REPORT_WIDTH};
    if (report->view)
        show_view(&page, report);
    else
        page_summary(&page, report->analysis, report->path);
    page_print(&page, report->stream);
}
