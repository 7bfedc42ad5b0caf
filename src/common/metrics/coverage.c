#include "metrics/coverage.h"

#include <string.h>

#include "base/macros.h"

#define FORGOTTEN (COVERAGE_ROOM / 4)

static const struct interval *item_at(const struct coverage *coverage, uint32_t position)
{
    uint32_t gap = COVERAGE_ROOM - coverage->before - coverage->after;
    return &coverage->items[position < coverage->before ? position : position + gap];
}

static struct interval *first_after(struct coverage *coverage)
{
    return &coverage->items[COVERAGE_ROOM - coverage->after];
}

/* Those before the gap then end before that time. */
static void move_gap(struct coverage *coverage, int64_t time)
{
    while (coverage->before && coverage->items[coverage->before - 1].end >= time) {
        coverage->after++;
        *first_after(coverage) = coverage->items[--coverage->before];
    }
    for (; coverage->after && first_after(coverage)->end < time; coverage->after--)
        coverage->items[coverage->before++] = *first_after(coverage);
}

int64_t coverage_next_horizon(const struct coverage *coverage)
{
    return coverage->before + coverage->after == COVERAGE_ROOM ? coverage->items[FORGOTTEN].start
                                                               : coverage->horizon;
}

/* It is full, so the gap is empty and may be put anywhere. */
static void forget(struct coverage *coverage)
{
    coverage->horizon = coverage->items[FORGOTTEN].start;
    coverage->before = COVERAGE_ROOM - FORGOTTEN;
    coverage->after = 0;
    memmove(coverage->items, coverage->items + FORGOTTEN,
            coverage->before * sizeof *coverage->items);
}

bool coverage_add(struct coverage *coverage, struct interval added, piece_taker *take,
                  void *context)
{
    if (coverage->before + coverage->after == COVERAGE_ROOM)
        forget(coverage);
    bool is_in_time = added.start >= coverage->horizon;
    int64_t reached = added.start = MAX(added.start, coverage->horizon), end = added.end;
    if (added.start >= added.end)
        return is_in_time;
    move_gap(coverage, added.start);
    for (; coverage->after && first_after(coverage)->start <= end; coverage->after--) {
        struct interval met = *first_after(coverage);
        if (met.start > reached)
            take(context, (struct interval){reached, met.start});
        reached = met.end;
        added = (struct interval){MIN(added.start, met.start), MAX(added.end, met.end)};
    }
    if (reached < end)
        take(context, (struct interval){reached, end});
    coverage->items[coverage->before++] = added;
    return is_in_time;
}

bool coverage_holds(const struct coverage *coverage, int64_t time)
{
    uint32_t low = 0, high = coverage->before + coverage->after;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (item_at(coverage, middle)->start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low && time < item_at(coverage, low - 1)->end;
}
