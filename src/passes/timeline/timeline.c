#include "passes/timeline/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/run.h"
#include "base/text.h"
#include "sources/gpu/devices.h"
#include "sources/gpu/gpu.h"

struct shown_state shown_state(const struct analysis *analysis, int state)
{
#define STATE(name, key, label, letter, colour, share, columns, about) \
    [STATE_##name] = {#key, label, letter, colour, columns, about},
#define CAUSE(name, key, label, letter, colour, about) \
    {#key, label, letter, colour, "time." #key "_s", about},
    static const struct shown_state states[] = {
        {"useful", "useful", '#', "#009e73", "time.useful_s",
         "The program's own time, with its I/O, sleep and locks."},
        {"off_cpu", "useful, off the CPU", '_', "#d9cb2f", "",
         "Blocked on I/O, sleep or a lock, or waiting for a core."},
        EACH_STATE(STATE)};
    static const struct shown_state causes[] = {EACH_CAUSE(CAUSE)};
#undef STATE
#undef CAUSE
    if (state == SHOWN_ON_CPU && analysis->result->runs.items->has_causes)
        return causes[CAUSE_COMPUTING];
    return state < STORED_STATE_COUNT ? states[state] : causes[state - STORED_STATE_COUNT + 1];
}

const char *shown_state_name(const struct analysis *analysis, int state)
{
    return analysis_keep(analysis, text_capitalised(shown_state(analysis, state).label));
}

struct state_times shown_times_of(const struct thread_row *thread)
{
    struct state_times times = {{fmax(thread->useful_s, 0)}};
    for (int state = FIRST_LISTED_STATE; state < STORED_STATE_COUNT; state++)
        times.of[state] = fmax(thread->states[state], 0);
    for (int cause = 0; isfinite(thread->causes[cause]) && cause < CAUSE_IDLE; cause++)
        times.of[SHOWN_CAUSE(cause)] = thread->causes[cause];
    return times;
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
    struct thread_row thread = thread_row_of(result, &time);
    double causes[CAUSE_COUNT];
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        causes[cause] = (double)bucket->cause[cause];
    if (result->runs.items->has_causes)
        thread_row_divide(&thread, causes);
    struct timeline_row row = {thread.id,
                               thread.rank,
                               thread.tid,
                               bucket->bucket,
                               (double)bucket->bucket * length,
                               length,
                               thread.useful_s,
                               cpu,
                               .off_cpu_s = fmax(thread.lifetime_s - cpu, 0)};
    memcpy(row.states, shown_times_of(&thread).of, sizeof row.states);
    memcpy(row.causes, thread.causes, sizeof row.causes);
    if (!result->runs.items->has_causes) {
        row.states[SHOWN_OFF_CPU] = fmax(thread.useful_s - cpu, 0);
        row.states[SHOWN_ON_CPU] -= row.states[SHOWN_OFF_CPU];
    }
    return row;
}

int commonest_state(const struct timeline_row *row)
{
    int longest = 0;
    for (int state = 1; state < SHOWN_STATE_COUNT; state++)
        longest = row->states[state] > row->states[longest] ? state : longest;
    return longest;
}

static struct table timeline_table(const struct analysis *analysis)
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
        FIRST_STATES(STATE_COLUMN) COLUMN(cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(off_cpu_s, NULL, SECONDS, SAMPLED),
        LATER_STATES(STATE_COLUMN) CAUSE_COLUMNS("", NULL, NULL, NULL, NULL, NULL, NULL),
        {0},
    };
#undef ROW
    LIST(struct timeline_row) rows = {0};
    LIST_EACH (bucket, analysis->result->timeline)
        if (selects_thread(analysis, bucket->thread))
            *LIST_ADD(rows) = timeline_row_of(analysis->result, bucket);
    LIST_SORT(rows, compare_buckets);
    return OWNED_TABLE(analysis, "timeline", rows, columns,
                       .when_empty = "No thread was measured.");
}

/* Of the states that the rows have. */
static void show_letters(struct screen *screen, const struct analysis *analysis,
                         const struct table *table)
{
    const struct timeline_row *rows = table->rows;
    char *legend = NULL;
    for (int state = 0; state < SHOWN_STATE_COUNT; state++) {
        size_t row = 0;
        while (row < table->count && commonest_state(&rows[row]) != state)
            row++;
        if (row < table->count)
            text_append(&legend, "%c %s   ", shown_state(analysis, state).letter,
                        shown_state(analysis, state).label);
    }
    screen_paragraph(screen, "", legend, SIZE_MAX);
    free(legend);
}

static void show_timeline(struct screen *screen, const struct analysis *analysis,
                          const struct table *table)
{
    size_t limit = screen->limit;
    const struct timeline_row *row = table->rows, *end = row + table->count;
    char *elapsed = text_duration(run_of(analysis)->elapsed_s);
    screen_line(screen, "%6s %8s  %-*s%12s", "Rank", "Thread", TIMELINE_BUCKETS - 10, "0 s",
                elapsed);
    free(elapsed);
    for (size_t lanes = 0; row < end && (!limit || lanes < limit); lanes++) {
        const struct timeline_row *first = row;
        char lane[TIMELINE_BUCKETS];
        memset(lane, ' ', sizeof lane);
        for (; row < end && row->id == first->id; row++)
            lane[row->bucket] = shown_state(analysis, commonest_state(row)).letter;
        screen_line(screen, "%6s %8ld  |%.*s|",
                    first->rank == NONE ? "-" : analysis_text(analysis, "%ld", first->rank),
                    first->tid, TIMELINE_BUCKETS, lane);
    }
    if (row < end)
        screen_line(screen, "More threads follow; --limit 0 shows all.");
    screen_line(screen, "%s", "");
    show_letters(screen, analysis, table);
    if (gpus_of(analysis)->rows.count) {
        screen_line(screen, "%s", "");
        screen_gpu_lanes(screen, analysis, limit);
    }
}

const struct view timeline_view = {"timeline", "each thread's states over the run",
                                   .build = timeline_table, .show = show_timeline,
                                   .left_out_of = PAGE};

const struct source timeline_pass = {.views = VIEWS(&timeline_view)};
