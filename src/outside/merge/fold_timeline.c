/* Each thread has its own time axis. The result has one for the whole run. */
#include "merge/fold.h"
#include "merge/habits.h"
#include "segment/totals.h"

/* Less of a thread's time than this would not show in a chart, wherever it lay. */
#define LEAST_PLACED 0.005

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

static int64_t cpu_at(const struct segment_thread *thread, enum cpu_column column, int64_t age,
                      int64_t lifetime)
{
    double next_boundary =
        (double)((uint64_t)(thread->cpu_axis.filled + 1) << thread->cpu_axis.shift);
    struct curve curve = {thread->cpu_axis, &thread->cpu_rows[0][column], CPU_COLUMNS,
                          MIN(next_boundary, (double)lifetime),
                          (double)(column == CPU_ALL ? thread->cpu : thread->kernel)};
    return (int64_t)MIN(curve_at(&curve, (double)age), 0x1p58);
}

/* The last call that ended did so before the axis's next boundary. */
static double blocked_at(const struct fold *fold, const struct segment_thread *thread,
                         unsigned column, int64_t age)
{
    uint64_t start = fold->reader->header->start.tick;
    double ticks = (double)age / fold->tick, end = (double)ticks_between(start, fold->end_tick);
    double opened = thread->blocking ? (double)ticks_between(start, thread->blocking_since) : end;
    double next_boundary =
        (double)((uint64_t)(thread->blocked_axis.filled + 1) << thread->blocked_axis.shift);
    struct curve curve = {thread->blocked_axis, &thread->blocked_rows[0][column], BLOCKED_COLUMNS,
                          MIN(next_boundary, opened), (double)thread->blocked[column]};
    double open =
        thread->blocking && thread->blocking_column == column ? MAX(ticks - opened, 0) : 0;
    return (curve_at(&curve, ticks) + open) * fold->tick;
}

/* Between the readings around that age. */
static void add_memory(struct result_bucket *row, const struct memory_curve *curve, int64_t age)
{
    size_t count = MIN(curve->count, LENGTH(curve->points)), next = 0;
    double milliseconds = (double)age / MILLISECOND;
    if (!count)
        return;
    while (next + 1 < count && curve->points[next].age < milliseconds)
        next++;
    const struct memory_point *to = &curve->points[next], *from = next ? to - 1 : to;
    double share = CLAMP((milliseconds - from->age) / MAX((double)to->age - from->age, 1), 0, 1);
    row->resident = (int64_t)((1 - share) * from->resident + share * to->resident) << 10;
    row->mapped = (int64_t)((1 - share) * from->mapped + share * to->mapped) << 10;
}

static struct result_bucket totals_at_age(const struct fold *fold,
                                          const struct segment_thread *thread, int64_t age,
                                          int64_t lifetime)
{
    struct result_bucket totals = {.cpu = cpu_at(thread, CPU_ALL, age, lifetime)};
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

/* The shapes over time that a thread's causes follow. Those of the sampled ones are only rough. */
struct step {
    double blocked[BLOCKED_COLUMNS];
    double kernel, off_cpu, own;
    double sampled[CAUSE_COUNT]; /* the CPU time of the samples that were taken in it */
};

static struct step step_between(const struct fold *fold, const struct segment_thread *thread,
                                const struct result_bucket *row, int64_t from, int64_t to)
{
    int64_t lifetime = fold->result->processes.items[fold->process].elapsed;
    struct step step = {.own = (double)(row->time[STATE_USEFUL] + row->time[STATE_TEAM_USEFUL]),
                        .kernel = (double)MAX(cpu_at(thread, CPU_KERNEL, to, lifetime) -
                                                  cpu_at(thread, CPU_KERNEL, from, lifetime),
                                              0)};
    for (unsigned column = 0; column < BLOCKED_COLUMNS; column++) {
        if (!thread->blocked[column] && !thread->blocking)
            continue;
        double most = column == BLOCKED_IN_MPI ? (double)row->time[STATE_MPI] : step.own;
        double time = blocked_at(fold, thread, column, to) - blocked_at(fold, thread, column, from);
        step.blocked[column] = CLAMP(time, 0, most);
        step.own -= column == BLOCKED_IN_MPI ? 0 : step.blocked[column];
    }
    step.off_cpu = MAX(step.own - (double)row->cpu, 0);
    return step;
}

static double part(double amount, double of)
{
    return of > 0 ? amount / of : 0;
}

/* The causes that are on the CPU, and that only samples tell apart. */
static bool is_sampled_only(int cause)
{
    return cause == CAUSE_COMPUTING || cause == CAUSE_IO || cause == CAUSE_LOCK ||
           cause == CAUSE_IDLE;
}

static double sum_sampled_only(const double times[CAUSE_COUNT])
{
    double sum = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        sum += is_sampled_only(cause) ? times[cause] : 0;
    return sum;
}

/* Divides `time` as the step's own samples do; without any, as the whole thread's do. */
static void add_sampled_only(double sums[CAUSE_COUNT], double time, const struct step *step,
                             const double of_thread[CAUSE_COUNT])
{
    const double *weights = sum_sampled_only(step->sampled) > 0 ? step->sampled : of_thread;
    double all = sum_sampled_only(weights);
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        sums[cause] += is_sampled_only(cause) ? time * part(weights[cause], all) : 0;
    sums[CAUSE_COMPUTING] += all > 0 ? 0 : time;
}

/* Spreads the thread's totals over its rows, along the shapes. */
static void add_causes(struct result_bucket *row, const struct step *step, const struct step *all,
                       const struct thread_causes *times)
{
    const double *sampled = times->sampled;
    double sums[CAUSE_COUNT] = {0}, mpi_io = step->blocked[BLOCKED_IN_MPI];
    double rest = (double)(row->time[STATE_USEFUL] + row->time[STATE_TEAM_USEFUL]);
    for (unsigned column = 0; column < BLOCKED_IN_MPI; column++) {
        double total = 0;
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            total += times->timed[column][cause];
        double share = part(step->blocked[column], MAX(all->blocked[column], total));
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            sums[cause] += share * times->timed[column][cause];
        rest -= share * total;
    }
    rest -= sums[CAUSE_KERNEL] = MIN(rest, sampled[CAUSE_KERNEL] * part(step->kernel, all->kernel));
    double off = sampled[CAUSE_NO_CORE] + sampled[CAUSE_SLEEP];
    double off_here = MIN(rest, step->off_cpu * MIN(part(off, all->off_cpu), 1));
    sums[CAUSE_NO_CORE] += part(off_here, off) * sampled[CAUSE_NO_CORE];
    sums[CAUSE_SLEEP] += part(off_here, off) * sampled[CAUSE_SLEEP];
    add_sampled_only(sums, rest - off_here, step, sampled);
    sums[CAUSE_IO] += mpi_io;
    row->time[STATE_MPI] -= (int64_t)mpi_io;
    row->time[STATE_USEFUL] += (int64_t)mpi_io;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        row->cause[cause] = (int64_t)CLAMP(sums[cause], 0, 0x1p58);
}

static void add_step(struct step *sum, const struct step *step)
{
    for (unsigned column = 0; column < BLOCKED_COLUMNS; column++)
        sum->blocked[column] += step->blocked[column];
    sum->kernel += step->kernel;
    sum->off_cpu += step->off_cpu;
}

static void place_moment(struct fold *fold, const struct moment *moment, struct step *steps)
{
    const struct segment_tally *tally =
        segment_reader_get(fold->reader, BLOCK_TALLIES, moment->tally);
    if (!tally || tally->is_timed || !state_is_useful(tally->state))
        return;
    double time = fold_moment_time(fold, moment);
    int bucket = (int)CLAMP(time / (double)fold_bucket_width(fold), 0, TIMELINE_BUCKETS - 1);
    enum cause cause = cause_at(fold->catalogue, fold_tally_context(fold, tally), tally->cause);
    steps[bucket].sampled[cause] += moment->cpu;
}

static void place_samples(struct fold *fold, size_t index, struct step *steps)
{
    const double *sampled = fold->times[index].sampled;
    if (fold->wants_only_times ||
        sampled[CAUSE_COMPUTING] >= (1 - LEAST_PLACED) * sum_sampled_only(sampled))
        return;
    for (size_t i = 0; i < fold_count(fold, BLOCK_MOMENTS); i++) {
        const struct segment_moments *moments = fold_record(fold, BLOCK_MOMENTS, i);
        if (moments->block.thread == fold->reader->records[BLOCK_THREAD].items[index].offset)
            for (size_t k = 0; k < moments->used; k++)
                place_moment(fold, &moments->at[k], steps);
    }
}

static void add_buckets(struct fold *fold, size_t index)
{
    const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, index);
    const struct result_process *process = &fold->result->processes.items[fold->process];
    int64_t width = fold_bucket_width(fold), age_before = 0;
    size_t first = fold->result->timeline.count;
    struct result_bucket before = {0};
    struct step steps[TIMELINE_BUCKETS] = {0}, all = {0};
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
        if (!existed)
            continue;
        if (thread == fold_main_thread(fold))
            add_memory(&row, &fold->entry->memory, age);
        steps[bucket] = step_between(fold, thread, &row, age_before, age);
        add_step(&all, &steps[bucket]);
        *LIST_ADD(fold->result->timeline) = row;
        before = now;
        age_before = age;
    }
    place_samples(fold, index, steps);
    for (size_t i = first; i < fold->result->timeline.count; i++) {
        struct result_bucket *row = &fold->result->timeline.items[i];
        add_causes(row, &steps[row->bucket], &all, &fold->times[index]);
    }
}

void fold_timeline(struct fold *fold)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++)
        add_buckets(fold, i);
}
