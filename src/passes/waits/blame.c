/* Blames the waits at each site on the work that made other ranks late.
 *
 * One wait's paths hold too few samples to compare. So the differences of all waits at a site are
 * added up, with their signs, and only then is each function's excess read off. */
#include <stdlib.h>

#include "passes/waits/paths.h"
#include "passes/waits/sheet.h"

#define MOST_WALKS 100000 /* in a run; beyond that, waits are drawn by their length */
#define FEWEST_WALKS 256  /* at a site */
#define LEAST_SHARE 0.01  /* of a site's waiting, for a row */
#define LEAST_ERRORS 2.5  /* by which an excess must stand out, for its function to be named */

struct wait {
    int32_t site, region_set;
    uint32_t kind, call;
};

/* Of one function, by one cause. */
struct excess {
    double time, most; /* the latter at the context */
    int64_t context, cause, function;
};

struct guilt {
    int64_t function, process;
    double time;
};

struct blame {
    struct trace *trace;
    struct sheet sheet;
    struct comparison comparison;
    double *usual_work; /* before a call at each site */

    /* Of the waits in hand. */
    double walked, turns, unknown, transfer, unsampled;
    LIST(struct excess) excesses, lines;
    LIST(struct guilt) shares; /* who did the work; with no function, all of it */
    struct map excess_ids, line_ids, share_ids;
};

static double *find_usual_work(const struct trace *trace)
{
    double *sums = NEW(double, trace->result->sites.count),
           *counts = NEW(double, trace->result->sites.count);
    LIST_EACH (call, trace->calls) {
        sums[spot_of(trace, call)->site] += call->is_in_window ? call->work : 0;
        counts[spot_of(trace, call)->site] += call->is_in_window;
    }
    for (size_t site = 0; site < trace->result->sites.count; site++)
        sums[site] /= MAX(counts[site], 1);
    free(counts);
    return sums;
}

/* The lane on the late path that took longest beyond the usual; or if none did, simply longest. */
static uint32_t guilty_lane(const struct blame *blame, const struct call *wait)
{
    const struct path *path = &blame->comparison.late;
    struct {
        double sum, most;
        uint32_t lane;
    } beyond = {0}, longest = {.lane = call_at(blame->trace, wait->cause)->lane},
      *both[] = {&beyond, &longest};
    for (size_t i = 0; i < path->count; i++) {
        const struct call *call = path->calls[i];
        double share = share_since(call, blame->comparison.since);
        beyond.sum += share * (call->work - blame->usual_work[spot_of(blame->trace, call)->site]);
        longest.sum += share * call->work;
        for (size_t way = 0;
             way < LENGTH(both) && (i + 1 == path->count || path->calls[i + 1]->lane != call->lane);
             way++) {
            both[way]->lane = both[way]->sum > both[way]->most ? call->lane : both[way]->lane;
            both[way]->most = MAX(both[way]->most, both[way]->sum);
            both[way]->sum = 0;
        }
    }
    return 4 * beyond.most >= wait->wait ? beyond.lane : longest.lane;
}

static void add_share(struct blame *blame, int64_t function, int64_t process, double time)
{
    LIST_AT(blame->shares, &blame->share_ids, KEY(function, process), {function, process, 0})
        ->time += time;
}

static void add_shares(struct blame *blame, const struct call *wait, double factor)
{
    const struct trace *trace = blame->trace;
    uint32_t lane = guilty_lane(blame, wait);
    int64_t process = trace->lanes.items[lane].process;
    const struct path *path = &blame->comparison.late;
    double work = 1;
    for (size_t i = 0; i < path->count; i++)
        work += path->calls[i]->lane == lane ? path->calls[i]->work : 0;
    add_share(blame, NONE, process, factor * wait->wait);
    for (size_t i = 0; i < path->count; i++)
        EACH_PART (part, trace, path->calls[i])
            if (path->calls[i]->lane == lane)
                add_share(blame, trace->activities.items[part->activity].function, process,
                          factor * wait->wait * part->time / work);
}

/* Returns the work on it. All the rest of its time is in MPI without waiting. */
static double add_path(struct blame *blame, const struct path *path, double factor)
{
    double work = 0;
    for (size_t i = 0; i < path->count; i++) {
        double share = share_since(path->calls[i], blame->comparison.since);
        if (share > 0)
            sheet_add(&blame->sheet, path->calls[i], factor * share);
        work += share * path->calls[i]->work;
    }
    return work;
}

/* A light wait whose paths are cut may have lost its cause, so the others stand for it. */
static void walk(struct blame *blame, const struct call *wait, double factor)
{
    const struct trace *trace = blame->trace;
    struct comparison *comparison = &blame->comparison;
    compare_paths(trace, wait, comparison);
    if (comparison->end == PATHS_CUT && wait->spent < lane_of(trace, wait)->heavy)
        return;
    blame->walked += factor * wait->wait;
    if (comparison->end == PATHS_UNKNOWN) {
        blame->unknown += factor * wait->wait;
        return;
    }
    double unreached = (double)CLAMP(comparison->since - wait->began, 0, (int64_t)wait->wait);
    if (comparison->late.count == LONGEST_PATH && unreached < wait->wait)
        factor *= wait->wait / (wait->wait - unreached);
    else
        blame->unknown += factor * unreached;
    double more_work =
        add_path(blame, &comparison->late, factor) - add_path(blame, &comparison->waiting, -factor);
    blame->transfer += factor * (wait->wait - unreached - more_work);
    blame->turns += is_turn(trace, wait, comparison) ? factor * (wait->wait - unreached) : 0;
    add_shares(blame, wait, factor);
}

static void add_excess(uint32_t id, double time, void *argument)
{
    struct blame *blame = argument;
    if (id == NO_ACTIVITY) {
        blame->unsampled += time;
        return;
    }
    const struct activity *activity = &blame->trace->activities.items[id];
    const struct result_context *at = &blame->trace->result->contexts.items[activity->context];
    LIST_AT(blame->lines, &blame->line_ids,
            KEY(activity->function, activity->cause, at->file, at->line),
            {0, 0, activity->context, activity->cause, activity->function})
        ->time += time;
}

static void sum_lines(struct blame *blame)
{
    LIST_EACH (line, blame->lines) {
        struct excess *excess =
            LIST_AT(blame->excesses, &blame->excess_ids, KEY(line->function, line->cause),
                    {0, 0, line->context, line->cause, line->function});
        excess->time += line->time;
        excess->context = line->time > excess->most ? line->context : excess->context;
        excess->most = MAX(excess->most, line->time);
    }
}

static void name_process(const struct blame *blame, struct result_delay *row, int64_t function)
{
    double all = 0, most = 0;
    LIST_EACH (share, blame->shares) {
        if (share->function != function)
            continue;
        all += share->time;
        row->process = share->time > most ? share->process : row->process;
        most = MAX(most, share->time);
    }
    row->of_process = all > 0 ? whole_time((double)row->time * most / all) : 0;
}

static void add_row(const struct blame *blame, struct result_delay row, double time,
                    int64_t function)
{
    row.time = whole_time(time);
    row.turns = whole_time(time * MIN(blame->turns / MAX(blame->walked - blame->unknown, 1), 1));
    if (row.context != NONE)
        name_process(blame, &row, function);
    if (row.process == NONE && (row.context != NONE || blame->unsampled > blame->unknown))
        name_process(blame, &row, NONE);
    if (row.time)
        *LIST_ADD(blame->trace->result->delays) = row;
}

static void add_rows(struct blame *blame, const struct wait *wait, double total)
{
    sheet_settle(&blame->sheet, add_excess, blame);
    sum_lines(blame);
    double all = MAX(blame->transfer, 0) + MAX(blame->unsampled, 0), rest = total;
    LIST_EACH (excess, blame->excesses)
        all += MAX(excess->time, 0);
    double scale = all > 0 ? total * (1 - blame->unknown / blame->walked) / all : 0;
    struct result_delay unknown = {wait->site, wait->region_set, wait->kind, NONE,
                                   NONE,       .process = NONE},
                        row = unknown;
    LIST_EACH (excess, blame->excesses) {
        if (scale * excess->time < LEAST_SHARE * total ||
            excess->time <
                LEAST_ERRORS * sheet_error(&blame->sheet, excess->function, excess->cause))
            continue;
        row.context = excess->context;
        row.cause = excess->cause;
        add_row(blame, row, scale * excess->time, excess->function);
        rest -= scale * excess->time;
    }
    row = unknown;
    row.is_transfer = true;
    add_row(blame, row, scale * blame->transfer, NONE);
    add_row(blame, unknown, rest - scale * MAX(blame->transfer, 0), NONE);
}

static double cost_of_wait(const struct trace *trace, const struct wait *wait)
{
    return (double)call_at(trace, wait->call)->weight * call_at(trace, wait->call)->wait;
}

static void blame_site(struct blame *blame, const struct wait *waits, size_t count, double of_run)
{
    const struct trace *trace = blame->trace;
    double total = 0, due = 0;
    for (size_t i = 0; i < count; i++)
        total += cost_of_wait(trace, &waits[i]);
    double walks = MAX(MOST_WALKS * total / of_run, FEWEST_WALKS),
           step = (double)count > walks ? total / walks : 0;
    for (size_t i = 0; i < count; i++) {
        const struct call *wait = call_at(trace, waits[i].call);
        double cost = cost_of_wait(trace, &waits[i]);
        if (cost < step && (due += cost) < step)
            continue;
        due -= cost < step ? step : 0;
        walk(blame, wait, MAX(cost, step) / wait->wait);
    }
    add_rows(blame, waits, total);
    sheet_empty(&blame->sheet);
    blame->walked = blame->turns = blame->unknown = blame->transfer = blame->unsampled = 0;
    blame->excesses.count = blame->lines.count = blame->shares.count = 0;
    map_free(&blame->excess_ids);
    map_free(&blame->line_ids);
    map_free(&blame->share_ids);
}

static int compare_sites(const struct wait *a, const struct wait *b)
{
    return a->site != b->site               ? COMPARE(a->site, b->site)
           : a->region_set != b->region_set ? COMPARE(a->region_set, b->region_set)
                                            : COMPARE(a->kind, b->kind);
}

static int compare_waits(const void *a, const void *b)
{
    int order = compare_sites(a, b);
    return order ? order : COMPARE(((const struct wait *)a)->call, ((const struct wait *)b)->call);
}

void trace_blame(struct trace *trace)
{
    LIST(struct wait) waits = {0};
    double total = 0;
    LIST_EACH (call, trace->calls) {
        if (!call_has_waited(call) || call->weight <= 0 || call->wait <= 0)
            continue;
        *LIST_ADD(waits) =
            (struct wait){spot_of(trace, call)->site, spot_of(trace, call)->region_set, call->kind,
                          id_of_call(trace, call)};
        total += (double)call->weight * call->wait;
    }
    LIST_SORT(waits, compare_waits);
    struct blame *blame = NEW(struct blame, 1);
    blame->trace = trace;
    blame->sheet = sheet_new(trace);
    blame->usual_work = find_usual_work(trace);
    for (size_t first = 0, end = 0; first < waits.count; first = end) {
        while (end < waits.count && !compare_sites(&waits.items[first], &waits.items[end]))
            end++;
        blame_site(blame, waits.items + first, end - first, total);
    }
    sheet_free(&blame->sheet);
    free(blame->usual_work);
    free(blame->excesses.items);
    free(blame->lines.items);
    free(blame->shares.items);
    free(blame);
    free(waits.items);
}
