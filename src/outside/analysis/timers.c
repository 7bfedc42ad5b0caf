/* TAU's table: for each metric, thread and timer, and as the mean of all threads. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"
#include "formats/tau_metrics.h"

const char *timer_suffix(struct analysis *analysis, const struct result_timer *timer)
{
    const struct result *result = analysis->result;
    const struct result_function *function =
        timer->function == NONE ? NULL : &result->functions.items[timer->function];
    if (!analysis->timer_query.is_for_files)
        return "";
    if (function && function->file != NONE && function->line != NONE)
        return analysis_text(analysis, " [{%s} {%ld,0}]", result->files.items[function->file].path,
                             function->line);
    return !strcmp(timer->groups, "MPI") ? "()  " : "";
}

const struct result_event *metric_named(const struct result *result, const char *name,
                                        const char **reason)
{
    *reason = "the run did not measure it";
    LIST_EACH (event, result->events) {
        if (!strcasecmp(event->name, name) && !event->reason)
            return event;
        if (!strcasecmp(event->name, name))
            *reason = event->reason;
    }
    return NULL;
}

struct timer_row *add_timer_row(struct analysis *analysis, const struct thread_place *places,
                                int64_t thread, const char *name, const char *groups)
{
    const struct thread_place *place = &places[thread];
    struct timer_row *row = LIST_ADD(analysis->timers);
    *row = (struct timer_row){name,           groups,
                              TIME_METRIC,    "s",
                              place->scope,   {.line = NONE},
                              thread,         place->node,
                              place->context, .thread = place->thread};
    return row;
}

struct figures {
    double exclusive, inclusive;
};

/* For each path. */
static struct figures *figures_of(const struct result *result, const struct result_event *event)
{
    struct figures *figures = NEW(struct figures, result->timer_paths.count);
    for (size_t i = 0; i < result->timer_paths.count; i++)
        figures[i] = event ? (struct figures){NAN, NAN}
                           : (struct figures){seconds(result->timer_paths.items[i].exclusive),
                                              seconds(result->timer_paths.items[i].inclusive)};
    LIST_EACH (count, result->timer_counts)
        if (event && count->event == event - result->events.items)
            figures[count->path] = (struct figures){count->exclusive, count->inclusive};
    return figures;
}

static struct timer_row *flat_row(struct analysis *analysis, const struct thread_place *places,
                                  struct map *rows, const struct result_timer_path *path)
{
    const struct result *result = analysis->result;
    const struct result_timer *timer = &result->timers.items[path->timer];
    int64_t *known = map_at(rows, KEY(path->thread, path->timer));
    if (*known == NONE) {
        const char *suffix = timer_suffix(analysis, timer);
        *known = (int64_t)analysis->timers.count;
        struct timer_row *row = add_timer_row(
            analysis, places, path->thread,
            *suffix ? analysis_text(analysis, "%s%s", timer->name, suffix) : timer->name,
            timer->groups);
        if (timer->function != NONE)
            row->place = function_row(result, timer->function).place;
    }
    return &analysis->timers.items[*known];
}

static void add_path(struct timer_row *row, const struct result_timer_path *path,
                     struct figures figures)
{
    row->calls += (double)path->calls;
    row->subroutines += (double)path->subroutines;
    row->exclusive += figures.exclusive;
    row->inclusive += figures.inclusive;
}

static void add_threads(struct analysis *analysis, const struct thread_place *places,
                        const struct result_event *event)
{
    const struct result *result = analysis->result;
    struct figures *figures = figures_of(result, event);
    struct map rows = {0};
    for (int64_t id = 0; id < (int64_t)result->timer_paths.count; id++) {
        const struct result_timer_path *path = &result->timer_paths.items[id];
        if (!selects_thread(analysis, path->thread))
            continue;
        add_path(flat_row(analysis, places, &rows, path), path,
                 (struct figures){figures[id].exclusive,
                                  path->parent == NONE ? figures[id].inclusive : 0});
        if (path->parent == NONE || !analysis->timer_query.shows_paths)
            continue;
        struct timer_row *row = add_timer_row(
            analysis, places, path->thread, path_name(analysis, id),
            analysis_text(analysis, "TAU_CALLPATH|%s", result->timers.items[path->timer].groups));
        row->is_path = true;
        add_path(row, path, figures[id]);
    }
    map_free(&rows);
    free(figures);
}

/* As in pprof, it is over all threads, also those that never ran the timer. */
static void add_means(struct analysis *analysis, size_t first)
{
    struct map rows = {0}, threads = {0};
    size_t end = analysis->timers.count;
    for (size_t i = first; i < end; i++)
        map_at(&threads, KEY(analysis->timers.items[i].id));
    for (size_t i = first; i < end; i++) {
        struct timer_row part = analysis->timers.items[i];
        int64_t *known = map_at(&rows, TEXT_KEY(part.name, part.place.line, part.is_path));
        if (*known == NONE) {
            *known = (int64_t)analysis->timers.count;
            *LIST_ADD(analysis->timers) = (struct timer_row){part.name,
                                                             part.groups,
                                                             part.metric,
                                                             part.unit,
                                                             "mean",
                                                             part.place,
                                                             NONE,
                                                             NONE,
                                                             NONE,
                                                             NONE,
                                                             .is_path = part.is_path};
        }
        struct timer_row *mean = &analysis->timers.items[*known];
        mean->calls += part.calls;
        mean->subroutines += part.subroutines;
        mean->exclusive += part.exclusive;
        mean->inclusive += part.inclusive;
    }
    for (size_t i = end; i < analysis->timers.count; i++) {
        struct timer_row *mean = &analysis->timers.items[i];
        double *sums[] = {&mean->calls, &mean->subroutines, &mean->exclusive, &mean->inclusive};
        for (size_t k = 0; k < LENGTH(sums); k++)
            *sums[k] /= (double)threads.count;
    }
    map_free(&rows);
    map_free(&threads);
}

static int compare_rows(const void *left, const void *right)
{
    const struct timer_row *a = left, *b = right;
    const int64_t places[][2] = {
        {a->node, b->node}, {a->context, b->context}, {a->thread, b->thread}};
    for (size_t i = 0; i < LENGTH(places); i++)
        if (places[i][0] != places[i][1])
            return COMPARE(places[i][0], places[i][1]);
    return a->order != b->order ? COMPARE(b->order, a->order) : strcmp(a->name, b->name);
}

/* A share is of the thread's largest inclusive figure. */
static void finish(struct analysis *analysis, size_t first, const struct result_event *event)
{
    const struct timer_query *query = &analysis->timer_query;
    double *largest = NEW(double, analysis->result->threads.count + 1);
    size_t end = analysis->timers.count;
    for (const struct timer_row *row = analysis->timers.items + first;
         row < analysis->timers.items + end; row++)
        largest[row->id + 1] = fmax(largest[row->id + 1], row->inclusive);
    analysis->timers.count = first;
    for (size_t i = first; i < end; i++) {
        struct timer_row row = analysis->timers.items[i];
        row.metric = event ? event->name : row.metric;
        row.unit = event ? NULL : row.unit;
        row.per_call = share_of(row.inclusive, row.calls);
        row.share = share_of(row.inclusive, largest[row.id + 1]);
        const double orders[TIMER_ORDER_COUNT] = {
            row.inclusive,   row.exclusive, row.calls,
            row.subroutines, row.per_call,  share_of(row.exclusive, row.calls)};
        row.order = query->is_for_files ? -(double)i : fmax(orders[query->order], 0);
        if (row.calls > 0 && (!query->name || !strcmp(row.name, query->name)))
            analysis->timers.items[analysis->timers.count++] = row;
    }
    list_sort(analysis->timers.items + first, analysis->timers.count - first,
              sizeof *analysis->timers.items, compare_rows);
    free(largest);
}

static void add_metric(struct analysis *analysis, const struct thread_place *places,
                       const struct result_event *event)
{
    size_t first = analysis->timers.count;
    if (analysis->result->timer_paths.count)
        add_threads(analysis, places, event);
    else if (!event)
        add_sampled_timers(analysis, places);
    if (!analysis->timer_query.is_for_files)
        add_means(analysis, first);
    finish(analysis, first, event);
}

static void add_rows(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    const char *wanted = analysis->timer_query.metric, *reason;
    const struct thread_place *places = place_threads(analysis, !result->timer_paths.count);
    if (!wanted || tau_metric_is_wall_time(wanted))
        add_metric(analysis, places, NULL);
    LIST_EACH (event, result->events)
        if (event == metric_named(result, wanted ? wanted : event->name, &reason))
            add_metric(analysis, places, event);
}

static bool refuse_name(struct analysis *analysis, struct error *error)
{
    struct nearest nearest = {.wanted = analysis->timer_query.name};
    analysis->timer_query.name = NULL;
    add_rows(analysis);
    LIST_EACH (row, analysis->timers)
        nearest_consider(&nearest, row->name);
    return fail(error, "this run has no timer \"%.200s\"; did you mean \"%.200s\"?", nearest.wanted,
                nearest.found ? nearest.found : "");
}

bool timers_check_query(struct analysis *analysis, struct error *error)
{
    const struct result *result = analysis->result;
    const char *metric = analysis->timer_query.metric, *reason;
    bool is_time = !metric || tau_metric_is_wall_time(metric);
    if (!is_time && !metric_named(result, metric, &reason))
        return fail(error, "the metric %.100s is n/a: %s. The counters view lists the run's events",
                    metric, reason);
    if (!is_time && !result->timer_paths.count)
        return fail(
            error,
            "only timers have the metric %.100s, and this run has none; use the events view, "
            "or build with -finstrument-functions",
            metric);
    return !analysis->timer_query.name || timers_table(analysis).count ||
           refuse_name(analysis, error);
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

static void name_sources(struct analysis *analysis)
{
    const char *reason = NULL;
    LIST_EACH (row, analysis->timers) {
        const struct result_event *event = metric_named(analysis->result, row->metric, &reason);
        row->source = event                                     ? source_of_event(event, MEASURED)
                      : text_starts_with(row->name, "[SAMPLE]") ? SAMPLED
                                                                : MEASURED;
    }
}

struct table timers_table(struct analysis *analysis)
{
    static const struct column columns[2][2][19] = {
        {TIMER_COLUMNS(EXACT, "Timer", NULL, MEASURED),
         TIMER_COLUMNS(EXACT, NULL, "n,c,t", MEASURED)},
        {TIMER_COLUMNS(SECONDS, "Timer", NULL, MEASURED),
         TIMER_COLUMNS(SECONDS, NULL, "n,c,t", MEASURED)},
    };
    const struct timer_query *query = &analysis->timer_query;
    bool has_timers = analysis->result->timer_paths.count;
    if (!analysis->timers.count && (has_timers || query->uses_samples)) {
        add_rows(analysis);
        name_sources(analysis);
    }
    return TABLE_OF(
        "timers", analysis->timers,
        columns[!query->metric || tau_metric_is_wall_time(query->metric)][query->name != NULL],
        has_timers
            ? "n,c,t is the node, context and thread. Share and Per call are of Inclusive. See "
              "--metric, --sort, --timer and --call-paths."
            : "This run has no timers. [SAMPLE] rows are CPU time, and their calls are "
              "samples. [REGION] rows lie across the others.",
        "No process was measured.");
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
