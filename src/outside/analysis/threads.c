#include "analysis/threads.h"

#include <stdlib.h>
#include <string.h>

struct thread_row thread_row_of(const struct result *result, const struct result_thread_time *time)
{
    static const char *const roles[ROLE_COUNT] = {"main", "worker", "other", "worker"};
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
        .preempted_s = time->region == NONE ? seconds(thread->preempted) : NAN,
    };
    for (enum thread_state state = 0; state < STORED_STATE_COUNT; state++) {
        row.states[state] = seconds(time->time[state]);
        *(state_is_useful(state) ? &row.useful_s : &row.waiting_s) += row.states[state];
    }
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        row.causes[cause] = NAN;
    row.lifetime_s = row.useful_s + row.waiting_s;
    return row;
}

void thread_row_divide(struct thread_row *row, const double causes[CAUSE_COUNT])
{
    double sum = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        sum += causes[cause];
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        row->causes[cause] =
            row->useful_s * (sum > 0 ? causes[cause] / sum : cause == CAUSE_COMPUTING);
    row->useful_s -= row->causes[CAUSE_LOCK] + row->causes[CAUSE_IDLE];
    row->waiting_s += row->causes[CAUSE_LOCK] + row->causes[CAUSE_IDLE];
    row->states[STATE_IDLE] += row->causes[CAUSE_IDLE];
}

/* What a thread's rows of samples add up to. */
struct used {
    double cpu, useful_cpu, mpi_io;
    double timed[CAUSE_COUNT], sampled[CAUSE_COUNT];
};

static struct used *add_up_samples(const struct analysis *analysis)
{
    struct used *all = NEW(struct used, analysis->result->threads.count);
    LIST_EACH (sample, analysis->result->samples) {
        struct used *used = &all[sample->thread];
        if (!selects(analysis, sample->thread, sample->region_set))
            continue;
        used->cpu += seconds(sample->cpu);
        used->useful_cpu += sample_is_useful(sample) ? seconds(sample->cpu) : 0;
        if (state_is_useful(sample->state))
            sample_add_causes(sample, seconds(1), sample->cpu ? used->sampled : used->timed);
        else if (sample->cause == CAUSE_IO)
            used->mpi_io += seconds(sample->wall);
    }
    return all;
}

/* In a region, what was timed holds, and the samples share the rest. A thread that the region did
 * not time has only those two. */
static void add_causes(struct thread_row *row, const struct used *used)
{
    double causes[CAUSE_COUNT], timed = 0, sampled = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        timed += used->timed[cause];
        sampled += used->sampled[cause];
    }
    double rest = isnan(row->useful_s) ? sampled : fmax(row->useful_s - timed, 0);
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        causes[cause] = used->timed[cause] + rest * (sampled > 0 ? used->sampled[cause] / sampled
                                                                 : cause == CAUSE_COMPUTING);
    double mpi_io = fmin(used->mpi_io, row->states[STATE_MPI]);
    causes[CAUSE_IO] += mpi_io;
    if (isnan(row->useful_s)) {
        memcpy(row->causes, causes, sizeof causes);
        return;
    }
    row->states[STATE_MPI] -= mpi_io;
    row->waiting_s -= mpi_io;
    row->useful_s += mpi_io;
    thread_row_divide(row, causes);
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

static void list_threads(const struct analysis *analysis, struct thread_rows *rows)
{
    const struct result *result = analysis->result;
    struct used *used = add_up_samples(analysis);
    int64_t *calls = NEW(int64_t, result->threads.count);
    const struct result_thread_time **times = choose_times(analysis, calls);
    struct counted *done = work_by_thread(analysis);
    for (int64_t id = 0; id < (int64_t)result->threads.count; id++) {
        if (!selects_thread(analysis, id) ||
            (!times[id] && used[id].cpu <= 0 && !done[id].work.of[WORK_INSTRUCTIONS]))
            continue;
        struct result_thread_time untimed = {id, analysis->region, .calls = NONE};
        memset(untimed.time, 0xff, sizeof untimed.time); /* NONE */
        struct thread_row *row = LIST_ADD(*rows);
        *row = thread_row_of(result, times[id] ? times[id] : &untimed);
        row->calls = calls[id] ? calls[id] : NONE;
        row->counted = done[id];
        row->work = work_figures(analysis, &done[id], analysis->region);
        row->cpu_s = used[id].cpu;
        row->useful_cpu_s = used[id].useful_cpu;
        if (result->runs.items->has_causes)
            add_causes(row, &used[id]);
        row->off_cpu_s = times[id] ? fmax(row->lifetime_s - row->cpu_s, 0) : NAN;
    }
    LIST_SORT(*rows, compare_threads);
    EACH_SOURCE (source)
        if (source->describe_threads)
            source->describe_threads(analysis, rows);
    free(done);
    free(times);
    free(calls);
    free(used);
}
ANALYSIS_LIST(struct thread_rows, threads_of, list_threads)

static struct table threads_table(const struct analysis *analysis)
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
        FIRST_STATES(STATE_COLUMN) COLUMN(cpu_s, "On CPU", SECONDS, MEASURED),
        COLUMN(useful_cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(off_cpu_s, "Off CPU", SECONDS, MEASURED),
        COLUMN(preempted_s, "Preempted", SECONDS, SAMPLED),
        COLUMN(cpus, "CPUs", TEXT, NULL),
        MAIN_WORK_COLUMNS("FLOPs", NULL, NULL),
        WORK_COLUMN(instructions, NULL, AMOUNT),
        WHOLE_COLUMN,
        COLUMN(events, NULL, EVENTS, NULL),
        LATER_STATES(STATE_COLUMN) CAUSE_COLUMNS("", NULL, NULL, NULL, NULL, NULL, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("threads", *threads_of(analysis), columns,
                    "Lived = Useful + Waiting (in MPI, OpenMP or a GPU's runtime, for locks or for "
                    "work) = On CPU + Off "
                    "CPU. Preempted is the part of Off CPU spent waiting for a core.",
                    "No thread was measured.");
}

const struct view threads_view = {"threads", "useful, waiting and off-CPU time of each thread",
                                  .build = threads_table};

static struct table causes_table(const struct analysis *analysis)
{
#define ROW struct thread_row
    static const struct column columns[] = {
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(process, "Program", NAME, NULL),
        COLUMN(tid, "Thread", ID, NULL),
        COLUMN(role, "Role", TEXT, NULL),
        CAUSE_COLUMNS("", "Computing", "Kernel", "File I/O", "Sleep", "No core", "Locks"),
        COLUMN_AS("idle_s", states[STATE_IDLE], "Idle", SECONDS, MEASURED),
        {0},
    };
#undef ROW
    struct table table =
        TABLE_OF("causes", *threads_of(analysis), columns,
                 "Each thread's time outside MPI, OpenMP's waits and a GPU's runtime. A thread "
                 "whose role is "
                 "\"other\" is no worker, and its waiting is no loss.",
                 "This result has no causes; it was made by an older eaves, or of no process.");
    table.count = analysis->result->runs.items->has_causes ? table.count : 0;
    return table;
}

const struct view causes_view = {"causes",
                                 "each thread's computing, kernel, I/O, sleep, locks and idling",
                                 .build = causes_table};
