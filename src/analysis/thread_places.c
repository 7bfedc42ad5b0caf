/* TAU's numbering of nodes, contexts and threads, and the table of its user events. */
#include <stdlib.h>

#include "analysis/parts.h"
#include "base/text.h"
#include "formats/tau.h"

static int64_t noted_number(const struct result *result, int64_t process, const char *key)
{
    const char *text = result_note(result, process, key);
    long number = text ? strtol(text, NULL, 10) : 0;
    return CLAMP(number, 0, INT32_MAX);
}

/* Processes that would share a node and a context, as those of two jobs do, get further contexts.
 */
static struct thread_place place_process(const struct result *result, int64_t process,
                                         struct map *taken)
{
    int64_t rank = result->processes.items[process].rank;
    struct thread_place place = {rank != NONE ? rank : noted_number(result, process, TAU_NODE_NOTE),
                                 .context = noted_number(result, process, TAU_CONTEXT_NOTE)};
    int64_t *earlier = map_at(taken, KEY(place.node, place.context));
    place.context += ++*earlier;
    return place;
}

static bool *find_threads(const struct analysis *analysis, bool by_samples)
{
    const struct result *result = analysis->result;
    bool *has_figures = NEW(bool, result->threads.count);
    LIST_EACH (path, result->timer_paths)
        has_figures[path->thread] = true;
    LIST_EACH (statistic, result->statistics)
        has_figures[statistic->thread] = true;
    LIST_EACH (thread, result->threads)
        has_figures[thread - result->threads.items] |=
            by_samples && result->processes.items[thread->process].job != NONE &&
            (thread->role != ROLE_OTHER || thread->cpu >= result->runs.items->sample_period);
    return has_figures;
}

/* Ranks come first, and so do main threads. */
struct thread_place *place_threads(struct analysis *analysis, bool by_samples)
{
    const struct result *result = analysis->result;
    struct thread_place *places = analysis_new(analysis, result->threads.count, sizeof *places);
    struct thread_place *next = NEW(struct thread_place, result->processes.count);
    bool *has_figures = find_threads(analysis, by_samples);
    struct map taken = {0};
    for (int pass = 0; pass < 4; pass++) {
        for (size_t id = 0; id < result->threads.count; id++) {
            const struct result_thread *thread = &result->threads.items[id];
            if (pass != 2 * (result->processes.items[thread->process].rank == NONE) +
                            (thread->role != ROLE_MAIN))
                continue;
            places[id].thread = NONE;
            if (!has_figures[id])
                continue;
            if (!next[thread->process].thread)
                next[thread->process] = place_process(result, thread->process, &taken);
            places[id] = next[thread->process];
            places[id].scope = analysis_text(analysis, "%ld,%ld,%ld", places[id].node,
                                             places[id].context, places[id].thread);
            next[thread->process].thread++;
        }
    }
    map_free(&taken);
    free(has_figures);
    free(next);
    return places;
}

const char *path_name(struct analysis *analysis, int64_t id)
{
    const struct result *result = analysis->result;
    char *name = NULL;
    for (; id != NONE; id = result->timer_paths.items[id].parent) {
        const struct result_timer *timer =
            &result->timers.items[result->timer_paths.items[id].timer];
        char *longer = text_format("%s%s%s%s", timer->name, timer_suffix(analysis, timer),
                                   name ? " => " : "", name ? name : "");
        free(name);
        name = longer;
    }
    return analysis_keep(analysis, name);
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
