#include "sources/accesses/overlap.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"

#define MOST_TRIES 4096

/* Strides and trips come from a segment, and may be anything. */
typedef __int128 wide;
#define LARGEST ((int64_t)1 << 48)

/* A sum of whole multiples of strides, each within its bounds. */
struct sum {
    struct multiple {
        int64_t stride;
        struct span times;
    } terms[2 * REACH_DEPTH];
    size_t count;
    int tries;
};

static int64_t bounded(wide value)
{
    return (int64_t)CLAMP(value, -(wide)LARGEST, (wide)LARGEST);
}

static void add_term(struct sum *sum, int64_t stride, struct span times)
{
    stride = bounded(stride);
    times = (struct span){bounded(times.first), bounded(times.last)};
    if (stride < 0)
        times = (struct span){-times.last, -times.first};
    struct multiple *same = sum->terms;
    while (same < sum->terms + sum->count && same->stride != labs(stride))
        same++;
    if (!stride)
        return;
    if (same == sum->terms + sum->count)
        sum->terms[sum->count++] = (struct multiple){labs(stride), {0, 0}};
    same->times.first += times.first;
    same->times.last += times.last;
}

static void add_loops(struct sum *sum, const struct reach *reach, unsigned first, int sign)
{
    for (unsigned i = first; i < reach->depth; i++)
        add_term(sum, sign * bounded(reach->loops[i].stride),
                 (struct span){0, MAX(reach->loops[i].trips, 1) - 1});
}

static wide floor_of(wide value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The largest stride goes first: the rest then leave it few choices. */
static enum meeting can_lie_between(struct sum *sum, size_t next, wide low, wide high)
{
    if (next == sum->count)
        return low <= 0 && high >= 0 ? MEET : MEET_NEVER;
    const struct multiple *term = &sum->terms[next];
    wide least = 0, most = 0;
    int64_t divisor = term->stride;
    for (const struct multiple *rest = term + 1; rest < sum->terms + sum->count; rest++) {
        least += (wide)rest->stride * rest->times.first;
        most += (wide)rest->stride * rest->times.last;
        divisor = common_divisor(divisor, rest->stride);
    }
    if (floor_of(high, divisor) * divisor < low)
        return MEET_NEVER;
    wide last = MIN(floor_of(high - least, term->stride), term->times.last);
    for (wide times = MAX(-floor_of(most - low, term->stride), term->times.first); times <= last;
         times++) {
        if (++sum->tries > MOST_TRIES)
            return MEET_MAYBE;
        wide used = times * term->stride;
        enum meeting meeting = can_lie_between(sum, next + 1, low - used, high - used);
        if (meeting)
            return meeting;
    }
    return MEET_NEVER;
}

static int compare_strides(const void *a, const void *b)
{
    return COMPARE(((const struct multiple *)b)->stride, ((const struct multiple *)a)->stride);
}

/* The sum is how far the later one has moved, less how far the earlier one has. */
static enum meeting solve(struct sum sum, const struct reach *earlier, const struct reach *later)
{
    wide gap = (int64_t)(earlier->base - later->base);
    list_sort(sum.terms, sum.count, sizeof *sum.terms, compare_strides);
    return can_lie_between(&sum, 0, gap - later->size + 1, gap + earlier->size - 1);
}

enum meeting reaches_meet(const struct reach *earlier, const struct reach *later, struct span trips,
                          int64_t length)
{
    struct sum sum = {0};
    if (earlier->loops->stride == later->loops->stride) {
        add_term(&sum, later->loops->stride, (struct span){1, length - 1});
    } else {
        add_term(&sum, later->loops->stride, trips);
        add_term(&sum, -bounded(earlier->loops->stride), trips);
    }
    add_loops(&sum, later, 1, 1);
    add_loops(&sum, earlier, 1, -1);
    return solve(sum, earlier, later);
}

static bool meet_with_shift(const struct reach *earlier, const struct reach *later, int64_t length,
                            struct span shift)
{
    struct sum sum = {0};
    add_term(&sum, later->loops[0].stride, (struct span){1, length - 1});
    add_term(&sum, later->loops[1].stride, shift);
    add_loops(&sum, later, 2, 1);
    add_loops(&sum, earlier, 2, -1);
    return shift.first <= shift.last && solve(sum, earlier, later);
}

enum direction reaches_direction(const struct reach *earlier, const struct reach *later,
                                 int64_t length)
{
    if (MIN(earlier->depth, later->depth) < 2 || earlier->is_irregular || later->is_irregular ||
        earlier->loops[0].stride != later->loops[0].stride ||
        earlier->loops[1].stride != later->loops[1].stride)
        return DIRECTION_UNKNOWN;
    int64_t most = bounded(MAX(earlier->loops[1].trips, later->loops[1].trips)) - 1;
    if (meet_with_shift(earlier, later, length, (struct span){-most, -1}))
        return DIRECTION_EARLIER;
    if (meet_with_shift(earlier, later, length, (struct span){1, most}))
        return DIRECTION_LATER;
    return meet_with_shift(earlier, later, length, (struct span){0, 0}) ? DIRECTION_SAME
                                                                        : DIRECTION_UNKNOWN;
}

struct span reach_bounds(const struct reach *reach, struct span trips)
{
    if (reach->is_irregular)
        return (struct span){bounded(reach->low), bounded(reach->high) - 1};
    struct sum sum = {0};
    wide low = reach->base, high = low + reach->size - 1;
    add_term(&sum, reach->loops->stride, trips);
    add_loops(&sum, reach, 1, 1);
    for (const struct multiple *term = sum.terms; term < sum.terms + sum.count; term++) {
        low += (wide)term->stride * term->times.first;
        high += (wide)term->stride * term->times.last;
    }
    return (struct span){MAX(bounded(low), 0), MAX(bounded(high), 0)};
}
