/* Plain text, with no colour, so that it reads the same in a batch log. */
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"
#include "report/page.h"
#include "report/report.h"

#define SUMMARY_DETAILS 3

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
    page_efficiencies(page, report->analysis);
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

static void show_gpu_lanes(struct page *page, const struct report *report,
                           const struct table *table)
{
    (void)table;
    page_gpu_lanes(page, report->analysis, report->limit);
}

static void show_gpus(struct page *page, const struct report *report, const struct table *table)
{
    show_gpu_lanes(page, report, table);
    page_line(page, "%s", "");
    show_table(page, report, table);
}

static void show_kernels(struct page *page, const struct report *report, const struct table *table)
{
    (void)table;
    struct table totals = kernel_totals_table(report->analysis);
    show_table(page, report, &totals);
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

static void show_loops(struct page *page, const struct report *report, const struct table *table)
{
    (void)table;
    struct table listing = loop_listing_table(report->analysis);
    show_table(page, report, &listing);
}

static void show_machine(struct page *page, const struct report *report, const struct table *table)
{
    page_machine(page, report->analysis);
    show_table(page, report, table);
}

static void show_roofline(struct page *page, const struct report *report, const struct table *table)
{
    size_t limit = report->limit ? report->limit : table->count;
    page_roofline_plot(page, report->analysis, limit);
    show_table(page, report, table);
    page_roofline_functions(page, report->analysis, limit);
    if (!report->analysis->roofs.count)
        page_paragraph(page, "", roofs_table(report->analysis).when_empty, SIZE_MAX);
    LIST_EACH (warning, report->analysis->warnings)
        page_paragraph(page, "Warning: ", warning->text, SIZE_MAX);
}

/* Whole passages, each under its file's name. */
static void show_source(struct page *page, const struct report *report, const struct table *table)
{
    const struct source_row *rows = table->rows;
    size_t first = 0;
    while (first < table->count && (!report->limit || first < report->limit)) {
        struct table passage = *table;
        passage.rows = &rows[first];
        for (passage.count = 1; first + passage.count < table->count; passage.count++)
            if (rows[first + passage.count].starts_passage)
                break;
        page_line(page, "%s", rows[first].place.file);
        page_table(page, &passage, 0);
        page_line(page, "%s", "");
        first += passage.count;
    }
    if (first < table->count)
        page_line(page, "%zu more lines; --limit 0 shows all.", table->count - first);
    page_paragraph(page, "", table->legend, SIZE_MAX);
}

/* One passage for each run of rows under one title, up to about the limit. */
static void show_passages(struct page *page, const struct report *report, const struct table *table,
                          const char *(*title_of)(struct analysis *analysis, const void *row),
                          size_t most_rows)
{
    struct table passage = *table;
    size_t first = 0, shown = 0;
    for (; first < table->count && (!report->limit || shown < report->limit);
         first += passage.count) {
        passage.rows = (const char *)table->rows + first * table->row_size;
        const char *title = title_of(report->analysis, passage.rows);
        for (passage.count = 1; first + passage.count < table->count; passage.count++)
            if (strcmp(title, title_of(report->analysis, (const char *)passage.rows +
                                                             passage.count * table->row_size)) != 0)
                break;
        page_line(page, "%s", title);
        page_table(page, &passage, most_rows);
        if (most_rows && passage.count > most_rows)
            page_line(page, "%zu more rows.", passage.count - most_rows);
        page_line(page, "%s", "");
        shown += passage.count;
    }
    if (first < table->count)
        page_line(page, "%zu more rows; --limit 0 shows all.", table->count - first);
    page_paragraph(page, "", table->legend, SIZE_MAX);
}

static const char *counter_title(struct analysis *analysis, const void *row)
{
    const struct counter_row *counter = row;
    return analysis_text(analysis, "Region %s, group %s", counter->region, counter->group);
}

/* The table has room only for the start of a long reason. */
static void show_counters(struct page *page, const struct report *report, const struct table *table)
{
    struct map told = {0};
    show_passages(page, report, table, counter_title, 0);
    LIST_EACH (event, report->analysis->result->events)
        if (event->reason && ++*map_at(&told, TEXT_KEY(event->reason, 0)) == 0)
            page_paragraph(page, "n/a: ", analysis_text(report->analysis, "%s.", event->reason),
                           SIZE_MAX);
    map_free(&told);
}

static const char *timer_title(struct analysis *analysis, const void *row)
{
    const struct timer_row *timer = row;
    if (analysis->timer_query.name)
        return analysis_text(analysis, "%s of %s", timer->metric, timer->name);
    return analysis_text(analysis, timer->id == NONE ? "%s, %s of all threads" : "%s, n,c,t %s",
                         timer->metric, timer->scope);
}

/* The mean of one thread would repeat it. */
static void show_timers(struct page *page, const struct report *report, const struct table *table)
{
    const struct timer_row *rows = table->rows;
    struct table shown = *table;
    size_t means = 0;
    while (means < table->count && rows[means].id == NONE)
        means++;
    if (means < table->count && rows[means].id == rows[table->count - 1].id) {
        shown.rows = rows + means;
        shown.count -= means;
    }
    show_passages(page, report, &shown, timer_title, report->limit);
}

static void show_advice(struct page *page, const struct report *report, const struct table *table)
{
    page_advice(page, report->analysis, report->limit, table->count);
}

static void show_build(struct page *page, const struct report *report, const struct table *table)
{
    (void)table;
    LIST_EACH (note, report->analysis->build_notes)
        page_paragraph(page, "- ", note->text, SIZE_MAX);
}

static const char *access_title(struct analysis *analysis, const void *row)
{
    (void)analysis;
    return ((const struct access_row *)row)->name;
}

static void show_accesses(struct page *page, const struct report *report, const struct table *table)
{
    show_passages(page, report, table, access_title, report->limit);
}

static const char *offload_title(struct analysis *analysis, const void *row)
{
    const struct offload_row *own = row;
    return analysis_text(
        analysis, "%s: %s a visit, %s trips, %s", own->name, duration_text(analysis, own->host_s),
        number_text(analysis, own->parallelism),
        analysis_keep(analysis, text_bytes((int64_t)fmin(fmax(own->bytes, 0), 0x1p62))));
}

static void show_offload(struct page *page, const struct report *report, const struct table *table)
{
    show_passages(page, report, table, offload_title, 0);
}

static void show_view(struct page *page, const struct report *report)
{
    static const struct {
        struct table (*table)(struct analysis *analysis);
        void (*show)(struct page *page, const struct report *report, const struct table *table);
    } layouts[] = {
        {regions_table, show_regions},
        {findings_table, show_findings},
        {timeline_table, show_timeline},
        {warnings_table, show_warnings},
        {ranks_table, show_ranks},
        {loops_table, show_loops},
        {roofs_table, show_machine},
        {roofline_table, show_roofline},
        {source_table, show_source},
        {counters_table, show_counters},
        {timers_table, show_timers},
        {advice_table, show_advice},
        {build_table, show_build},
        {accesses_table, show_accesses},
        {offload_table, show_offload},
        {gpus_table, show_gpus},
        {gpu_timeline_table, show_gpu_lanes},
        {kernels_table, show_kernels},
        {NULL, show_table},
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
    struct report shown = *report;
    if (!report->view && report->analysis->result->runs.items->kind == RUN_MACHINE)
        shown.view = view_of(roofs_table);
    if (shown.view)
        show_view(&page, &shown);
    else
        page_summary(&page, report->analysis, report->path);
    page_print(&page, report->stream);
}

void report_roofline_summary(const struct report *report)
{
    struct page page = {.width = REPORT_WIDTH};
    struct table table = roofline_table(report->analysis);
    page_heading(&page, report->analysis, report->analysis->run.verdict);
    show_roofline(&page, report, &table);
    if (report->analysis->facts)
        page_line(&page, "%s", advice_table(report->analysis).when_empty);
    page_line(&page, "More: eaves report %s loops (or source, counts, summary; see --help)",
              report->path);
    page_print(&page, report->stream);
}

void report_advice_summary(const struct report *report)
{
    struct page page = {.width = REPORT_WIDTH};
    page_heading(&page, report->analysis, report->analysis->advice_headline);
    page_advice(&page, report->analysis, report->limit, SUMMARY_DETAILS);
    LIST_EACH (warning, report->analysis->warnings)
        page_paragraph(&page, "Warning: ", warning->text, SIZE_MAX);
    page_line(&page, "More: eaves report %s advice (or dependences, accesses, cache, offload)",
              report->path);
    page_print(&page, report->stream);
}
