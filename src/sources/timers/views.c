/* The view of timers. */
#include "base/text.h"
#include "formats/tau_metrics.h"
#include "screen/screen.h"
#include "sources/timers/timer_rows.h"
#include "sources/timers/timers.h"

static const struct timer_query *query_of(const struct analysis *analysis)
{
    static const struct timer_query everything;
    return analysis->query.view == &timers_view ? analysis->query.options : &everything;
}

#define ROW struct timer_row
#define TIMER_COLUMNS(type, of_name, of_scope, origin)                                            \
    {                                                                                             \
        COLUMN(name, of_name, NAME, NULL), COLUMN(scope, of_scope, TEXT, NULL),                   \
            COLUMN(share, "Share", SHARE, origin), COLUMN(exclusive, "Exclusive", type, origin),  \
            COLUMN(inclusive, "Inclusive", type, origin), COLUMN(calls, "Calls", EXACT, COUNTED), \
            COLUMN(subroutines, "Subrs", EXACT, COUNTED),                                         \
            COLUMN(per_call, "Per call", type, origin), COLUMN(metric, NULL, TEXT, NULL),         \
            COLUMN(unit, NULL, TEXT, NULL), COLUMN(node, NULL, ID, NULL),                         \
            COLUMN(context, NULL, ID, NULL), COLUMN(thread, NULL, ID, NULL),                      \
            COLUMN(is_path, NULL, FLAG, NULL), COLUMN(groups, NULL, TEXT, NULL),                  \
            COLUMN_AS("file", place.file, NULL, PATH, NULL),                                      \
            COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(source, NULL, TEXT, NULL), {0}, \
    }

static struct table timers_table(const struct analysis *analysis)
{
    static const struct column columns[2][2][19] = {
        {TIMER_COLUMNS(EXACT, "Timer", NULL, MEASURED),
         TIMER_COLUMNS(EXACT, NULL, "n,c,t", MEASURED)},
        {TIMER_COLUMNS(SECONDS, "Timer", NULL, MEASURED),
         TIMER_COLUMNS(SECONDS, NULL, "n,c,t", MEASURED)},
    };
    const struct timer_query *query = query_of(analysis);
    bool has_timers = analysis->result->timer_paths.count;
    timer_list rows = timer_rows(analysis, query);
    return TABLE_OF(
        "timers", rows,
        columns[!query->metric || tau_metric_is_wall_time(query->metric)][query->name != NULL],
        has_timers
            ? "n,c,t is the node, context and thread. Share and Per call are of Inclusive. See "
              "--metric, --sort, --timer and --call-paths."
            : "This run has no timers. [SAMPLE] rows are CPU time, and their calls are "
              "samples. [REGION] rows lie across the others.",
        "No process was measured.");
}

/* The page has each thread's own among its bars. */
static struct table mean_timers_table(const struct analysis *analysis)
{
    const struct table *all = analysis_get(analysis, &timers_view);
    const struct timer_row *rows = all->rows;
    timer_list means = {0};
    for (size_t i = 0; i < all->count; i++)
        if (rows[i].id == NONE)
            *LIST_ADD(means) = rows[i];
    return OWNED_TABLE(analysis, all->name, means, all->columns, all->legend, all->when_empty);
}

static char *title_of_timer(const void *row)
{
    const struct timer_row *timer = row;
    return text_format("%s of %s", timer->metric, timer->name);
}

static char *title_of_thread(const void *row)
{
    const struct timer_row *timer = row;
    return text_format(timer->id == NONE ? "%s, %s of all threads" : "%s, n,c,t %s", timer->metric,
                       timer->scope);
}

/* The mean of one thread would repeat it. */
static void show_timers(struct screen *screen, const struct analysis *analysis,
                        const struct table *table)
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
    screen_passages(screen, &shown, query_of(analysis)->name ? title_of_timer : title_of_thread,
                    screen->limit);
}

const struct view timers_view = {"timers",
                                 "TAU's table: exclusive and inclusive figures, by thread",
                                 .build = timers_table, .show = show_timers, .left_out_of = PAGE};

const struct view mean_timers_view = {
    .build = mean_timers_table, .left_out_of = JSON, .weight = "share"};
