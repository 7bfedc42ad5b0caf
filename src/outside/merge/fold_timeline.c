/* Each thread has its own time axis. The result has one for the whole run. */
#include "merge/fold.h"
#include "segment/totals.h"

/* A running total that is known at each filled boundary of an axis, and at one later point. */
struct curve {
    struct time_axis axis;
    const uint64_t *rows;
    size_t stride;
    double last_age, last_value;
};

static double curve_at(const struct curve *curve, double age)
{
    if (age >= curve->last_age)
        return curve->last_value;
    double width = (double)(UINT64_C(1) << curve->axis.shift);
    size_t row = (size_t)MIN(age / width, curve->axis.filled);
    bool is_last = row == curve->axis.filled;
    double from = (double)row * width, to = is_last ? curve->last_age : from + width;
    double before = row ? (double)curve->rows[(row - 1) * curve->stride] : 0;
    double after = is_last ? curve->last_value : (double)curve->rows[row * curve->stride];
    return before + (after - before) * (age - from) / (to - from);
}

static int64_t cpu_at(const struct segment_thread *thread, int64_t age, int64_t lifetime)
{
    double next_boundary =
        (double)((uint64_t)(thread->cpu_axis.filled + 1) << thread->cpu_axis.shift);
    struct curve curve = {thread->cpu_axis, thread->cpu_rows, 1,
                          MIN(next_boundary, (double)lifetime), (double)thread->cpu};
    return (int64_t)MIN(curve_at(&curve, (double)age), 0x1p58);
}

static struct result_bucket totals_at_age(const struct fold *fold,
                                          const struct segment_thread *thread, int64_t age,
                                          int64_t lifetime)
{
    struct result_bucket totals = {.cpu = cpu_at(thread, age, lifetime)};
    uint64_t ticks = (uint64_t)MIN((double)age / fold->tick, 0x1p62),
             last_transition = ticks_accounted(&thread->totals);
    uint64_t start = fold->reader->header->start.tick;
    struct thread_totals closed = thread_totals_at(thread, start, start + ticks);
    for (int state = 0; state < STATE_ABSENT; state++) {
        struct curve curve = {thread->state_axis, &thread->state_rows[0][state], STATE_COUNT,
                              (double)last_transition, (double)thread->totals.ticks[state]};
        uint64_t total = ticks >= last_transition
                             ? closed.ticks[state]
                             : (uint64_t)MIN(curve_at(&curve, (double)ticks), 0x1p62);
        totals.time[state_stored(state)] += fold_nanoseconds(fold, total);
    }
    return totals;
}

static void add_buckets(struct fold *fold, size_t index)
{
    const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, index);
    const struct result_process *process = &fold->result->processes.items[fold->process];
    int64_t width = fold_bucket_width(fold);
    struct result_bucket before = {0};
    for (int64_t bucket = 0; bucket < TIMELINE_BUCKETS; bucket++) {
        int64_t age = CLAMP((bucket + 1) * width - process->started, 0, process->elapsed);
        struct result_bucket now = totals_at_age(fold, thread, age, process->elapsed);
        struct result_bucket row = {fold->first_thread + (int64_t)index, bucket,
                                    .cpu = MAX(now.cpu - before.cpu, 0)};
        bool existed = false;
        for (int state = 0; state < STORED_STATE_COUNT; state++) {
            row.time[state] = MAX(now.time[state] - before.time[state], 0);
            existed |= row.time[state] > 0;
        }
        if (existed) {
            *LIST_ADD(fold->result->timeline) = row;
            before = now;
        }
    }
}

void fold_timeline(struct fold *fold)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++)
        add_buckets(fold, i);
}
