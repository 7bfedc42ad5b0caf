#include "sources/timers/timer_rows.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/events.h"
#include "analysis/places.h"
#include "base/text.h"
#include "formats/tau.h"
#include "formats/tau_metrics.h"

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

static struct timer_row *flat_row(struct timer_listing *listing, struct map *rows,
                                  const struct result_timer_path *path)
{
    const struct result *result = listing->analysis->result;
    const struct result_timer *timer = &result->timers.items[path->timer];
    int64_t *known = map_at(rows, KEY(path->thread, path->timer));
    if (*known == NONE) {
        *known = (int64_t)listing->rows.count;
        struct timer_row *row =
            add_timer_row(listing, path->thread,
                          timer_name(listing->analysis, path->timer, listing->query->is_for_files),
                          timer->groups);
        if (timer->function != NONE)
            row->place = function_place(result, timer->function);
    }
    return &listing->rows.items[*known];
}

static void add_path(struct timer_row *row, const struct result_timer_path *path,
                     struct figures figures)
{
    row->calls += (double)path->calls;
    row->subroutines += (double)path->subroutines;
    row->exclusive += figures.exclusive;
    row->inclusive += figures.inclusive;
}

/* What a phase holds is shown unasked, unless TAU_CALLPATH has put callers in place of phases. */
static bool is_in_phase(const struct result *result, const struct result_timer_path *path)
{
    const struct result_timer_path *outer = &result->timer_paths.items[path->parent];
    return tau_is_phase(result->timers.items[outer->timer].groups);
}

static void add_threads(struct timer_listing *listing, const struct result_event *event)
{
    const struct analysis *analysis = listing->analysis;
    const struct result *result = analysis->result;
    struct figures *figures = figures_of(result, event);
    struct map rows = {0};
    bool has_phases = !result_note(result, TAU_PATHS_VARIABLE);
    for (int64_t id = 0; id < (int64_t)result->timer_paths.count; id++) {
        const struct result_timer_path *path = &result->timer_paths.items[id];
        if (!selects_thread(analysis, path->thread))
            continue;
        add_path(flat_row(listing, &rows, path), path,
                 (struct figures){figures[id].exclusive,
                                  path->parent == NONE ? figures[id].inclusive : 0});
        if (path->parent == NONE ||
            !(listing->query->shows_paths || (has_phases && is_in_phase(result, path))))
            continue;
        struct timer_row *row = add_timer_row(
            listing, path->thread, path_name(analysis, id, listing->query->is_for_files),
            analysis_text(analysis, "TAU_CALLPATH|%s", result->timers.items[path->timer].groups));
        row->is_path = true;
        add_path(row, path, figures[id]);
    }
    map_free(&rows);
    free(figures);
}

/* As in pprof, it is over all threads, also those that never ran the timer. */
static void add_means(struct timer_listing *listing, size_t first)
{
    struct map rows = {0}, threads = {0};
    size_t end = listing->rows.count;
    for (size_t i = first; i < end; i++)
        map_at(&threads, KEY(listing->rows.items[i].id));
    for (size_t i = first; i < end; i++) {
        struct timer_row part = listing->rows.items[i];
        struct timer_row blank = part;
        blank.scope = "mean";
        blank.id = blank.node = blank.context = blank.thread = NONE;
        blank.calls = blank.subroutines = blank.exclusive = blank.inclusive = 0;
        struct timer_row *mean = LIST_AT(listing->rows, &rows,
                                         TEXT_KEY(part.name, part.place.line, part.is_path), blank);
        mean->calls += part.calls;
        mean->subroutines += part.subroutines;
        mean->exclusive += part.exclusive;
        mean->inclusive += part.inclusive;
    }
    for (size_t i = end; i < listing->rows.count; i++) {
        struct timer_row *mean = &listing->rows.items[i];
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
static void finish(struct timer_listing *listing, size_t first, const struct result_event *event)
{
    const struct timer_query *query = listing->query;
    double *largest = NEW(double, listing->analysis->result->threads.count + 1);
    size_t end = listing->rows.count;
    for (const struct timer_row *row = listing->rows.items + first; row < listing->rows.items + end;
         row++)
        largest[row->id + 1] = fmax(largest[row->id + 1], row->inclusive);
    listing->rows.count = first;
    for (size_t i = first; i < end; i++) {
        struct timer_row row = listing->rows.items[i];
        row.metric = event ? event->name : row.metric;
        row.source = event ? source_of_event(event, MEASURED) : row.source;
        row.unit = event ? NULL : row.unit;
        row.per_call = share_of(row.inclusive, row.calls);
        row.share = share_of(row.inclusive, largest[row.id + 1]);
        const double orders[TIMER_ORDER_COUNT] = {
            row.inclusive,   row.exclusive, row.calls,
            row.subroutines, row.per_call,  share_of(row.exclusive, row.calls)};
        row.order = query->is_for_files ? -(double)i : fmax(orders[query->order], 0);
        if (row.calls > 0 && (!query->name || !strcmp(row.name, query->name)))
            listing->rows.items[listing->rows.count++] = row;
    }
    list_sort(listing->rows.items + first, listing->rows.count - first, sizeof *listing->rows.items,
              compare_rows);
    free(largest);
}

static void add_metric(struct timer_listing *listing, const struct result_event *event)
{
    size_t first = listing->rows.count;
    if (listing->analysis->result->timer_paths.count)
        add_threads(listing, event);
    else if (!event)
        add_sampled_timers(listing);
    if (!event && listing->query->adds_samples)
        add_samples_beside_timers(listing);
    if (!listing->query->is_for_files)
        add_means(listing, first);
    finish(listing, first, event);
}

timer_list timer_rows(const struct analysis *analysis, const struct timer_query *query)
{
    const struct result *result = analysis->result;
    const char *wanted = query->metric, *reason;
    if (!result->timer_paths.count && !query->uses_samples)
        return (timer_list){0};
    bool by_samples = !result->timer_paths.count || query->adds_samples;
    struct timer_listing listing = {analysis, query, .places = place_threads(analysis, by_samples)};
    if (!wanted || tau_metric_is_wall_time(wanted))
        add_metric(&listing, NULL);
    LIST_EACH (event, result->events)
        if (event == metric_named(result, wanted ? wanted : event->name, &reason))
            add_metric(&listing, event);
    analysis_own(analysis, listing.rows.items);
    return listing.rows;
}

static bool refuse_name(const struct analysis *analysis, struct timer_query query,
                        struct error *error)
{
    struct nearest nearest = {.wanted = query.name};
    query.name = NULL;
    timer_list rows = timer_rows(analysis, &query);
    LIST_EACH (row, rows)
        nearest_consider(&nearest, row->name);
    return fail(error, "this run has no timer \"%.200s\"; did you mean \"%.200s\"?", nearest.wanted,
                nearest.found ? nearest.found : "");
}

bool timers_check_query(const struct analysis *analysis, const struct timer_query *query,
                        struct error *error)
{
    const struct result *result = analysis->result;
    const char *metric = query->metric, *reason;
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
    return !query->name || timer_rows(analysis, query).count ||
           refuse_name(analysis, *query, error);
}
