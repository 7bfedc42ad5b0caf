#include "merge/workers.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/map.h"
#include "base/memory.h"

/* As shares of the busiest one's work. */
#define SOME_WORK 0.02
#define MUCH_WORK 0.25
#define LIKE_SIBLINGS 0.05
/* One that does a little, between this many waits, serves the others. */
#define MANY_WAKE_UPS 16
#define SLEEP_WEIGHT 0.01 /* in a run that hardly computes, the one that sleeps is the busiest */
#define BRIEF 0.05        /* as a share of the span */

struct family {
    double busy, most, wake_ups, members;
    bool shares_function;
};

static const struct candidate *busiest_of(const struct candidate *candidates, size_t count)
{
    const struct candidate *best = candidates;
    for (const struct candidate *each = candidates; each < candidates + count; each++)
        if (each->busy + SLEEP_WEIGHT * each->sleep > best->busy + SLEEP_WEIGHT * best->sleep)
            best = each;
    return best;
}

static struct family *weigh_families(const struct candidate *candidates, size_t count,
                                     const struct candidate *top)
{
    struct family *families = NEW(struct family, count);
    for (const struct candidate *each = candidates; each < candidates + count; each++) {
        struct family *family = &families[each->family];
        family->busy += each->is_brief ? 0 : each->busy;
        family->most = fmax(family->most, each->busy);
        family->wake_ups += each->wake_ups;
        family->members++;
        family->shares_function |= each->function != NONE && each->function == top->function;
    }
    return families;
}

static bool only_serves(const struct family *family, double most_work)
{
    return family->busy < MUCH_WORK * most_work && !family->shares_function &&
           family->wake_ups >= MANY_WAKE_UPS * family->members;
}

struct event {
    double time, width, count;
};

static int compare_events(const void *a, const void *b)
{
    return COMPARE(((const struct event *)a)->time, ((const struct event *)b)->time);
}

/* The most that have seats at once, for more than a brief overlap. */
static int64_t most_at_once(const struct candidate *candidates, size_t count, bool by_width)
{
    LIST(struct event) events = {0};
    struct map lengths = {0};
    for (const struct candidate *each = candidates; each < candidates + count; each++) {
        double width = by_width ? (double)each->width : 1;
        if (each->has_seat) {
            *LIST_ADD(events) = (struct event){each->from, width, 1};
            *LIST_ADD(events) = (struct event){each->to, -width, -1};
        }
    }
    LIST_SORT(events, compare_events);
    double level = 0, occupied = 0, above = 0;
    int64_t most = 0;
    for (size_t i = 0; i + 1 < events.count; i++) {
        level += events.items[i].width;
        double length = level > 0 ? events.items[i + 1].time - events.items[i].time : 0;
        int64_t *sum = map_at(&lengths, KEY((int64_t)level));
        *sum = MAX(*sum, 0) + (int64_t)length;
        occupied += length;
        most = MAX(most, (int64_t)level);
    }
    while (most > 1 && (above += (double)MAX(map_get(&lengths, KEY(most)), 0)) < BRIEF * occupied)
        most--;
    map_free(&lengths);
    free(events.items);
    return most;
}

/* How long the busiest seat is not idle. */
static double longest_load(const struct candidate *candidates, size_t count)
{
    double longest = 0, sum = 0;
    for (const struct candidate *each = candidates; each < candidates + count; each++) {
        double load = each->has_seat ? each->busy + each->sleep : 0;
        longest = fmax(longest, load / (double)each->width);
        sum += load;
    }
    return fmax(longest, sum / (double)MAX(most_at_once(candidates, count, true), 1));
}

static void seat_supervisors(struct candidate *candidates, size_t count, double span,
                             const struct family *families, double most_work)
{
    double load = longest_load(candidates, count), room = span - load + BRIEF * span;
    for (struct candidate *each = candidates; each < candidates + count; each++) {
        if (!each->is_worker || each->has_seat)
            continue;
        each->has_seat = load <= 0 || (each->busy / (double)each->width > room &&
                                       !only_serves(&families[each->family], most_work));
        each->only_polls = !each->has_seat && each->busy + each->sleep / 2 > room;
    }
}

struct seating choose_workers(struct candidate *candidates, size_t count, int64_t cpus)
{
    const struct candidate *top = busiest_of(candidates, count);
    struct family *families = weigh_families(candidates, count, top);
    double most_work = top->busy / (double)top->width, from = INFINITY, to = -INFINITY, load = 0;
    for (struct candidate *each = candidates; each < candidates + count; each++) {
        const struct family *family = &families[each->family];
        each->is_worker =
            each == top || each->is_certain ||
            ((!each->is_loose || (!each->is_brief && each->busy >= LIKE_SIBLINGS * family->most)) &&
             (each->family == top->family ||
              (family->busy >= SOME_WORK * fmax(most_work, SLEEP_WEIGHT * top->sleep / SOME_WORK) &&
               (each->is_supervisor || !only_serves(family, most_work)))));
        each->has_seat = each->is_worker && !each->is_supervisor;
        from = each->is_worker ? fmin(from, each->from) : from;
        to = each->is_worker ? fmax(to, each->to) : to;
    }
    seat_supervisors(candidates, count, to - from, families, most_work);
    free(families);
    for (const struct candidate *each = candidates; each < candidates + count; each++)
        load += each->is_worker ? each->busy + (each->only_polls ? 0 : each->sleep) : 0;
    int64_t wanted = (int64_t)fmin(round(load / fmax(to - from, 1)), INT32_MAX);
    int64_t seats = most_at_once(candidates, count, true);
    return (struct seating){MAX(MIN(seats, MAX(cpus, wanted)), 1),
                            most_at_once(candidates, count, false)};
}
