/* One screen of `eaves top`. */
#include <stdlib.h>

#include "live/live.h"
#include "report/report.h"
#include "screen/screen.h"

#define MOST_FUNCTIONS 8
#define LINES_AROUND_ROWS 8 /* headings, gaps, and the job's own row */

static void add_job(struct screen *screen, const struct live_job *job, size_t height)
{
    struct table summary = live_job_table(job), ranks = live_ranks_table(job),
                 functions = live_functions_table(job);
    size_t rows = height > LINES_AROUND_ROWS + 2 ? height - LINES_AROUND_ROWS : 2;
    size_t hot =
        MIN(MIN(functions.count, MOST_FUNCTIONS), MAX(rows / 3, rows - MIN(rows, ranks.count)));
    screen_table(screen, &summary, 0);
    screen_line(screen, "%s", "");
    if (job->trouble) {
        struct table groups = hang_table(&job->hang);
        screen_paragraph(screen, "", job->trouble, 4);
        screen_line(screen, "%s", "");
        screen_table(screen, &groups, rows);
        screen_line(screen, "%s", "");
    }
    screen_table(screen, &ranks, rows - hot);
    if (ranks.count > rows - hot)
        screen_line(screen, "%zu more processes", ranks.count - (rows - hot));
    if (hot) {
        screen_line(screen, "%s", "");
        screen_table(screen, &functions, hot);
    }
}

void report_live_text(const struct live_view *view, FILE *stream, size_t width, size_t height)
{
    struct screen screen = {.width = width};
    if (!view->jobs.count)
        screen_line(&screen, "No job of yours runs under eaves on this node.");
    LIST_EACH (job, view->jobs) {
        if (job > view->jobs.items)
            screen_line(&screen, "%s", "");
        add_job(&screen, job, height / view->jobs.count);
    }
    while (screen.lines.count > height)
        free(screen.lines.items[--screen.lines.count]);
    screen_print(&screen, stream);
}
