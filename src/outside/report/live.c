/* One screen of `eaves top`. */
#include <stdlib.h>

#include "analysis/live.h"
#include "report/page.h"
#include "report/report.h"

#define MOST_FUNCTIONS 8
#define LINES_AROUND_ROWS 8 /* headings, gaps, and the job's own row */

static void add_job(struct page *page, const struct live_job *job, size_t height)
{
    struct table summary = live_job_table(job), ranks = live_ranks_table(job),
                 functions = live_functions_table(job);
    size_t rows = height > LINES_AROUND_ROWS + 2 ? height - LINES_AROUND_ROWS : 2;
    size_t hot =
        MIN(MIN(functions.count, MOST_FUNCTIONS), MAX(rows / 3, rows - MIN(rows, ranks.count)));
    page_table(page, &summary, 0);
    page_line(page, "%s", "");
    page_table(page, &ranks, rows - hot);
    if (ranks.count > rows - hot)
        page_line(page, "%zu more processes", ranks.count - (rows - hot));
    if (hot) {
        page_line(page, "%s", "");
        page_table(page, &functions, hot);
    }
}

void report_live_text(const struct live_view *view, FILE *stream, size_t width, size_t height)
{
    struct page page = {.width = width};
    if (!view->jobs.count)
        page_line(&page, "No job of yours runs under eaves on this node.");
    LIST_EACH (job, view->jobs) {
        if (job > view->jobs.items)
            page_line(&page, "%s", "");
        add_job(&page, job, height / view->jobs.count);
    }
    while (page.lines.count > height)
        free(page.lines.items[--page.lines.count]);
    page_print(&page, stream);
}
