/* The numbers that the program reported through TAU. */
#include <string.h>

#include "analysis/parts.h"

static int compare_threads(const void *left, const void *right)
{
    const struct statistic_row *a = left, *b = right;
    return a->id != b->id ? COMPARE(a->id, b->id) : strcmp(a->name, b->name);
}

static void add_statistics(struct analysis *analysis)
{
    const struct thread_place *places = place_threads(analysis, false);
    LIST_EACH (stored, analysis->result->statistics) {
        const struct thread_place *place = &places[stored->thread];
        double mean = stored->sum / (double)stored->count;
        if (selects_thread(analysis, stored->thread))
            *LIST_ADD(analysis->statistics) = (struct statistic_row){
                stored->path == NONE ? stored->name
                                     : analysis_text(analysis, "%s : %s", stored->name,
                                                     path_name(analysis, stored->path)),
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
    LIST_SORT(analysis->statistics, compare_threads);
}

struct table statistics_table(struct analysis *analysis)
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
    if (!analysis->statistics.count && analysis->result->statistics.count)
        add_statistics(analysis);
    return TABLE_OF("user_events", analysis->statistics, columns,
                    "n,c,t is the node, context and thread.",
                    "The program reported no number with TAU_EVENT.");
}
