#include "analysis/threads.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/weights.h"

struct thread_row thread_row_of(const struct result *result, const struct result_thread_time *time)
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
        .preempted_s = time->region == NONE ? seconds(thread->preempted) : NAN,
    };
    for (enum thread_state state = 0; state < STORED_STATE_COUNT; state++) {
        row.states[state] = seconds(time->time[state]);
        *(state_is_useful(state) ? &row.useful_s : &row.waiting_s) += row.states[state];
    }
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

static void list_threads(const struct analysis *analysis, struct thread_rows *rows)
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
        struct result_thread_time untimed = {id, analysis->region, .calls = NONE};
        memset(untimed.time, 0xff, sizeof untimed.time); /* NONE */
        struct thread_row *row = LIST_ADD(*rows);
        *row = thread_row_of(result, times[id] ? times[id] : &untimed);
        row->calls = calls[id] ? calls[id] : NONE;
        row->counted = done[id];
        row->work = work_figures(analysis, &done[id], analysis->region);
        row->cpu_s = used[id].cpu;
        row->useful_cpu_s = used[id].useful;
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
        LATER_STATES(STATE_COLUMN){0},
    };
#undef ROW
    return TABLE_OF("threads", *threads_of(analysis), columns,
                    "Lived = Useful + Waiting (in MPI, OpenMP or a GPU's runtime) = On CPU + Off "
                    "CPU. Preempted is the "
                    "part of Off CPU spent waiting for a core.",
                    "No thread was measured.");
}

const struct view threads_view = {"threads", "useful, waiting and off-CPU time of each thread",
                                  .build = threads_table};
