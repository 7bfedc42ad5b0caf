/* How the traced accesses of each loop move through memory. */
#include <math.h>
#include <stdlib.h>

#include "sources/accesses/fold.h"
#include "sources/accesses/records.h"

#define REGULAR_SHARE 0.9
#define REGULAR_OUTER_SHARE 0.5 /* it also jumps whenever a loop further out moves on */

struct access {
    struct result_access row;
    uint64_t address;
};
typedef LIST(struct access) access_list;

/* NAN if there is none that prevails. */
static double stride_of(const struct vote *vote, double share)
{
    return vote->count && vote->repeats >= share * (vote->count - 1) ? (double)vote->choice : NAN;
}

static enum access_pattern pattern_of(const struct segment_access *record, double stride)
{
    if (record->is_gather)
        return PATTERN_IRREGULAR;
    if (isnan(stride))
        return record->stride.count ? PATTERN_IRREGULAR : PATTERN_UNKNOWN;
    return !stride ? PATTERN_CONSTANT : fabs(stride) <= record->size ? PATTERN_UNIT : PATTERN_FIXED;
}

/* An unrolled loop has several copies of an access, which together leave no gaps. Without lines,
 * the fields of a record look the same, but are seldom a power of two. */
static bool is_unrolled(const struct access *access, const struct access *first,
                        const struct access *end, bool has_line)
{
    int64_t size = access->row.size, stride = (int64_t)fabs(access->row.stride);
    uint64_t places = 0;
    if (!size || stride % size || stride / size > 64 || (!has_line && stride & (stride - 1)))
        return false;
    for (const struct access *other = first; other < end; other++) {
        int64_t distance = (int64_t)(other->address - access->address);
        if (other->row.stride == access->row.stride && other->row.writes == access->row.writes &&
            distance >= -2 * stride && distance <= 2 * stride)
            places |= UINT64_C(1) << (distance + 2 * stride) % stride / size;
    }
    return __builtin_popcountll(places) == stride / size;
}

static int compare_places(const void *left, const void *right)
{
    const struct result_access *a = left, *b = right;
    return a->part != b->part ? COMPARE(a->part, b->part) : COMPARE(a->context, b->context);
}

static void add_rows(struct result *result, access_list *accesses)
{
    LIST_SORT(*accesses, compare_places);
    const struct access *first = accesses->items, *end = first;
    LIST_EACH (access, *accesses) {
        if (access == end)
            for (first = end;
                 end < accesses->items + accesses->count && !compare_places(first, end);)
                end++;
        if (access->row.pattern == PATTERN_FIXED &&
            is_unrolled(access, first, end,
                        result->contexts.items[access->row.context].line != NONE))
            access->row.pattern = PATTERN_UNIT;
        *LIST_ADD(result->accesses) = access->row;
    }
}

void fold_accesses(struct fold *fold, struct traffic_sums *traffic)
{
    access_list accesses = {0};
    for (size_t i = 0; i < fold_count(fold, BLOCK_ACCESSES); i++) {
        const struct segment_access *record = fold_record(fold, BLOCK_ACCESSES, i);
        const struct segment_loop *loop =
            segment_reader_get(fold->reader, BLOCK_LOOPS, record->loop);
        const struct segment_step *step =
            segment_reader_get(fold->reader, BLOCK_STEPS, record->step);
        int64_t part =
            loop ? catalogue_part(fold->catalogue, fold_location(fold, &loop->head)) : NONE;
        if (!step || part == NONE || record->count > INT64_MAX)
            continue;
        double stride = record->is_gather ? NAN : stride_of(&record->stride, REGULAR_SHARE);
        struct result_access row = {
            .part = part,
            .context = fold_step_context(fold, record->step),
            .size = record->size,
            .reads = !!record->reads,
            .writes = !!record->writes,
            .pattern = pattern_of(record, stride),
            .count = (int64_t)record->count,
            .on_stack = (int64_t)MIN(record->on_stack, record->count),
            .stride = stride,
            .outer_stride = stride_of(&record->outer_stride, REGULAR_OUTER_SHARE),
            .miss_rate = traffic_miss_rate(traffic, &step->code),
        };
        *LIST_ADD(accesses) = (struct access){row, record->address};
    }
    add_rows(fold->result, &accesses);
    free(accesses.items);
}
