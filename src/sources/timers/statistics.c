#include "sources/timers/statistics.h"

#include <string.h>

#include "sources/timers/timer_listing.h"

static int compare_threads(const void *left, const void *right)
{
    const struct statistic_row *a = left, *b = right;
    return a->id != b->id ? COMPARE(a->id, b->id) : strcmp(a->name, b->name);
}

statistic_list statistic_rows(const struct analysis *analysis, bool is_for_files)
{
    statistic_list rows = {0};
    if (!analysis->result->statistics.count)
        return rows;
    const struct thread_place *places = place_threads(analysis, false);
    LIST_EACH (stored, analysis->result->statistics) {
        const struct thread_place *place = &places[stored->thread];
        double mean = stored->sum / (double)stored->count;
        if (selects_thread(analysis, stored->thread))
            *LIST_ADD(rows) = (struct statistic_row){
                stored->path == NONE
                    ? stored->name
                    : analysis_text(analysis, "%s : %s", stored->name,
                                    path_name(analysis, stored->path, is_for_files)),
                place->scope,
                stored->thread,
                place->node,
                place->context,
                place->thread,
                stored->count,
                stored->least,
                stored->most,
                mean,
                sqrt(fmax(stored->squares / (double)stored->count - mean * mean, 0)),
                stored->squares};
    }
    LIST_SORT(rows, compare_threads);
    analysis_own(analysis, rows.items);
    return rows;
}

static struct table statistics_table(const struct analysis *analysis)
{
#define ROW struct statistic_row
    static const struct column columns[] = {
        COLUMN(name, "Event", NAME, NULL),
        COLUMN(scope, "n,c,t", TEXT, NULL),
        COLUMN(node, NULL, ID, NULL),
        COLUMN(context, NULL, ID, NULL),
        COLUMN(thread, NULL, ID, NULL),
        COLUMN(count, "Samples", COUNT, MEASURED),
        COLUMN_AS("min", least, "Min", NUMBER, MEASURED),
        COLUMN_AS("max", most, "Max", NUMBER, MEASURED),
        COLUMN(mean, "Mean", NUMBER, MEASURED),
        COLUMN(deviation, "Std. dev.", NUMBER, MEASURED),
        {0},
    };
#undef ROW
    statistic_list rows = statistic_rows(analysis, false);
    return TABLE_OF("user_events", rows, columns, "n,c,t is the node, context and thread.",
                    "The program reported no number with TAU_EVENT.");
}

const struct view user_events_view = {"user-events", "the numbers that the program gave to TAU",
                                      .build = statistics_table};
