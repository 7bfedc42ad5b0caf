/* Each thread's time, in all and over the run. */
#include <stdlib.h>

#include "analysis/parts.h"

static struct thread_row describe(const struct result *result,
                                  const struct result_thread_time *time)
{
    static const char *const roles[ROLE_COUNT] = {"main", "worker", "other"};
    const struct result_thread *thread = &result->threads.items[time->thread];
    const struct result_process *process = &result->processes.items[thread->process];
    struct thread_row row = {
        .process = process->name,
        .role = roles[thread->role],
        .cpus = thread->cpus,
        .id = time->thread,
        .rank = process->rank,
        .pid = thread->pooled ? NONE : process->pid,
        .tid = thread->pooled ? NONE : thread->tid,
        .lives = thread->lives,
        .useful_s = seconds(time->time[STATE_USEFUL]) + seconds(time->time[STATE_TEAM_USEFUL]),
        .mpi_s = seconds(time->time[STATE_MPI]),
        .omp_wait_s = seconds(time->time[STATE_OMP_WAIT]),
        .omp_scheduling_s = seconds(time->time[STATE_OMP_SCHEDULING]),
        .idle_s = seconds(time->time[STATE_IDLE]),
        .gpu_s = seconds(time->time[STATE_GPU]),
        .preempted_s = time->region == NONE ? seconds(thread->preempted) : NAN,
    };
    row.waiting_s = row.mpi_s + row.omp_wait_s + row.omp_scheduling_s + row.idle_s + row.gpu_s;
    row.lifetime_s = row.useful_s + row.waiting_s;
    return row;
}

/* As unsigned, NONE comes after every rank. */
static int compare_threads(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    return a->rank != b->rank ? COMPARE((uint64_t)a->rank, (uint64_t)b->rank)
                              : COMPARE(a->id, b->id);
}

/* Visits that covered the process include any that a thread made itself meanwhile. */
static const struct result_thread_time **choose_times(const struct analysis *analysis,
                                                      int64_t *calls)
{
    const struct result_thread_time **chosen =
        NEW(const struct result_thread_time *, analysis->result->threads.count);
    LIST_EACH (time, analysis->result->thread_times) {
        if (time->region != analysis->region)
            continue;
        if (!chosen[time->thread] || time->calls == NONE)
            chosen[time->thread] = time;
        calls[time->thread] = MAX(calls[time->thread], time->calls);
    }
    return chosen;
}

static struct counted *work_by_thread(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct counted *sums = NEW(struct counted, result->threads.count);
    LIST_EACH (row, result->work) {
        struct counted own = counted_of(result, row);
        if (selects(analysis, row->thread, row->region_set) && is_program_work(result, row))
            counted_add(&sums[row->thread], &own);
    }
    return sums;
}

void analyse_threads(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct weight *used = NEW(struct weight, result->threads.count);
    int64_t *calls = NEW(int64_t, result->threads.count);
    const struct result_thread_time **times = choose_times(analysis, calls);
    LIST_EACH (sample, result->samples) {
        double cpu =
            selects(analysis, sample->thread, sample->region_set) ? seconds(sample->cpu) : 0;
        used[sample->thread].cpu += cpu;
        used[sample->thread].useful += state_is_useful(sample->state) ? cpu : 0;
    }
    struct counted *done = work_by_thread(analysis);
    for (int64_t id = 0; id < (int64_t)result->threads.count; id++) {
        if (!selects_thread(analysis, id) ||
            (!times[id] && used[id].cpu <= 0 && !done[id].work.of[WORK_INSTRUCTIONS]))
            continue;
        struct result_thread_time untimed = {
            id, analysis->region, NONE, {NONE, NONE, NONE, NONE, NONE, NONE, NONE}};
        struct thread_row *row = LIST_ADD(analysis->threads);
        *row = describe(result, times[id] ? times[id] : &untimed);
        row->calls = calls[id] ? calls[id] : NONE;
        row->counted = done[id];
        row->work = work_figures(analysis, &done[id], analysis->region);
        row->cpu_s = used[id].cpu;
        row->useful_cpu_s = used[id].useful;
        row->off_cpu_s = times[id] ? fmax(row->lifetime_s - row->cpu_s, 0) : NAN;
    }
    LIST_SORT(analysis->threads, compare_threads);
    free(done);
    free(times);
    free(calls);
    free(used);
}

struct table threads_table(struct analysis *analysis)
{
#define ROW struct thread_row
    static const struct column columns[] = {
        COLUMN_AS("thread", id, NULL, ID, NULL),
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(process, "Program", NAME, NULL),
        COLUMN(pid, NULL, ID, NULL),
        COLUMN(tid, "Thread", ID, NULL),
        COLUMN(role, "Role", TEXT, NULL),
        COLUMN(lives, NULL, COUNT, NULL),
        COLUMN(calls, "Visits", COUNT, MEASURED),
        COLUMN(lifetime_s, "Lived", SECONDS, MEASURED),
        COLUMN(useful_s, "Useful", SECONDS, MEASURED),
        COLUMN(waiting_s, "Waiting", SECONDS, MEASURED),
        COLUMN(mpi_s, NULL, SECONDS, MEASURED),
        COLUMN(omp_wait_s, NULL, SECONDS, MEASURED),
        COLUMN(omp_scheduling_s, NULL, SECONDS, MEASURED),
        COLUMN(idle_s, NULL, SECONDS, MEASURED),
        COLUMN(cpu_s, "On CPU", SECONDS, MEASURED),
        COLUMN(useful_cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(off_cpu_s, "Off CPU", SECONDS, MEASURED),
        COLUMN(preempted_s, "Preempted", SECONDS, SAMPLED),
        COLUMN(cpus, "CPUs", TEXT, NULL),
        MAIN_WORK_COLUMNS("FLOPs", NULL, NULL),
        WORK_COLUMN(instructions, NULL, AMOUNT),
        WHOLE_COLUMN,
        COLUMN(events, NULL, EVENTS, NULL),
        COLUMN(gpu_s, NULL, SECONDS, MEASURED),
        {0},
    };
#undef ROW
    return TABLE_OF("threads", analysis->threads, columns,
                    "Lived = Useful + Waiting (in MPI, OpenMP or a GPU's runtime) = On CPU + Off "
                    "CPU. Preempted is the "
                    "part of Off CPU spent waiting for a core.",
                    "No thread was measured.");
}

static int compare_buckets(const void *left, const void *right)
{
    const struct timeline_row *a = left, *b = right;
    if (a->rank != b->rank)
        return COMPARE((uint64_t)a->rank, (uint64_t)b->rank);
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->start_s, b->start_s);
}

struct timeline_row timeline_row_of(const struct result *result, const struct result_bucket *bucket)
{
    double length = seconds(result->runs.items->elapsed) / TIMELINE_BUCKETS;
    int64_t threads = result_thread_weight(result, bucket->thread);
    double cpu = seconds(bucket->cpu / threads);
    struct result_thread_time time = {.thread = bucket->thread};
    for (int state = 0; state < STORED_STATE_COUNT; state++)
        time.time[state] = bucket->time[state] / threads;
    struct thread_row row = describe(result, &time);
    return (struct timeline_row){.id = row.id,
                                 .rank = row.rank,
                                 .tid = row.tid,
                                 .bucket = bucket->bucket,
                                 .start_s = (double)bucket->bucket * length,
                                 .length_s = length,
                                 .useful_s = row.useful_s,
                                 .mpi_s = row.mpi_s,
                                 .omp_wait_s = row.omp_wait_s,
                                 .omp_scheduling_s = row.omp_scheduling_s,
                                 .idle_s = row.idle_s,
                                 .gpu_s = row.gpu_s,
                                 .cpu_s = cpu,
                                 .off_cpu_s = fmax(row.lifetime_s - cpu, 0)};
}

static void analyse_timeline(struct analysis *analysis)
{
    LIST_EACH (bucket, analysis->result->timeline)
        if (selects_thread(analysis, bucket->thread))
            *LIST_ADD(analysis->timeline) = timeline_row_of(analysis->result, bucket);
    LIST_SORT(analysis->timeline, compare_buckets);
}

struct table timeline_table(struct analysis *analysis)
{
#define ROW struct timeline_row
    static const struct column columns[] = {
        COLUMN_AS("thread", id, NULL, ID, NULL),
        COLUMN(rank, NULL, ID, NULL),
        COLUMN(tid, NULL, ID, NULL),
        COLUMN(bucket, NULL, ID, NULL),
        COLUMN(start_s, NULL, SECONDS, NULL),
        COLUMN(length_s, NULL, SECONDS, NULL),
        COLUMN(useful_s, NULL, SECONDS, MEASURED),
        COLUMN(mpi_s, NULL, SECONDS, MEASURED),
        COLUMN(omp_wait_s, NULL, SECONDS, MEASURED),
        COLUMN(omp_scheduling_s, NULL, SECONDS, MEASURED),
        COLUMN(idle_s, NULL, SECONDS, MEASURED),
        COLUMN(cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(off_cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(gpu_s, NULL, SECONDS, MEASURED),
        {0},
    };
#undef ROW
    if (!analysis->timeline.count)
        analyse_timeline(analysis);
    return TABLE_OF("timeline", analysis->timeline, columns,
                    .when_empty = "No thread was measured.");
}
