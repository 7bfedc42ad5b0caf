/* Gives each row of samples its wall time, so that a thread's rows add up to its life. Blocking
 * calls and the states are timed; within those, samples say how the time divides. */
#include <stdlib.h>

#include "base/text.h"
#include "merge/fold.h"
#include "merge/habits.h"
#include "result/known_code.h"

/* Samples of a runtime's state may be stretched this far; the rest was spent asleep there. */
#define MOST_STRETCH 1.25
#define UNSEEN_PERIODS 2 /* after a thread's last sample */

/* Of one thread, in nanoseconds. Useful time inside and outside teams is kept apart. */
struct ledger {
    double rest[STORED_STATE_COUNT];    /* of each state, outside blocking calls */
    double sampled[STORED_STATE_COUNT]; /* what the rows say of that so far */
    double in_global[STORED_STATE_COUNT];
    double slept, awake_in_sleep;
    double cpu_elsewhere; /* that may really have been of `rest` */
};

static int64_t blocking_context(struct fold *fold, const struct segment_blocking *blocking)
{
    return fold_tally_context(fold, &(struct segment_tally){.frame = blocking->frame,
                                                            .site = blocking->site,
                                                            .state = blocking->state});
}

void fold_habits(struct fold *fold)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_TALLIES); i++) {
        const struct segment_tally *tally = fold_record(fold, BLOCK_TALLIES, i);
        if (!tally->is_timed && state_is_useful(tally->state))
            note_spinning(fold->catalogue, fold_frame_context(fold, tally->frame),
                          tally->cause == CAUSE_IDLE);
    }
    for (size_t i = 0; i < fold_count(fold, BLOCK_BLOCKINGS); i++) {
        const struct segment_blocking *blocking = fold_record(fold, BLOCK_BLOCKINGS, i);
        if (blocking->operation <= OPERATION_SLEEP)
            note_file_call(fold->catalogue, fold_frame_context(fold, blocking->frame));
    }
}

static const struct segment_thread *owner_of(const struct fold *fold, struct segment_record record)
{
    return segment_reader_get(fold->reader, BLOCK_THREAD, record.thread);
}

static bool is_open(const struct fold *fold, struct segment_record record)
{
    return owner_of(fold, record)->blocking == record.offset;
}

static int64_t time_in(const struct fold *fold, struct segment_record record)
{
    const struct segment_blocking *blocking = fold_at(fold, record);
    uint64_t open = is_open(fold, record)
                        ? ticks_between(owner_of(fold, record)->blocking_since, fold->end_tick)
                        : 0;
    return fold_nanoseconds(fold, blocking->ticks + open);
}

static struct ledger *ledger_of(const struct fold *fold, struct ledger *ledgers, uint32_t thread)
{
    return &ledgers[fold_thread_id(fold, thread) - fold->first_thread];
}

static struct ledger *open_ledgers(const struct fold *fold)
{
    struct ledger *ledgers = NEW(struct ledger, fold_count(fold, BLOCK_THREAD));
    const struct segment_header *header = fold->reader->header;
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        struct thread_totals whole = thread_totals_at(thread, header->start.tick, fold->end_tick);
        struct thread_totals global = thread_totals_in_global(header, thread, fold->end_tick);
        for (int state = 0; state < STATE_ABSENT; state++) {
            ledgers[i].rest[state_stored(state)] +=
                (double)fold_nanoseconds(fold, whole.ticks[state]);
            ledgers[i].in_global[state_stored(state)] +=
                (double)fold_nanoseconds(fold, global.ticks[state]);
        }
    }
    LIST_EACH (record, fold->reader->records[BLOCK_BLOCKINGS]) {
        const struct segment_blocking *blocking = fold_at(fold, *record);
        struct ledger *ledger = ledger_of(fold, ledgers, record->thread);
        double time = (double)time_in(fold, *record);
        ledger->rest[state_stored(blocking->state)] -= time;
        ledger->in_global[state_stored(blocking->state)] -= time;
        ledger->slept += blocking->operation == OPERATION_SLEEP ? time : 0;
    }
    LIST_EACH (record, fold->reader->records[BLOCK_TALLIES]) {
        const struct segment_tally *tally = fold_at(fold, *record);
        struct ledger *ledger = ledger_of(fold, ledgers, record->thread);
        double awake = tally->cause == CAUSE_SLEEP
                           ? MIN((double)tally->cpu, ledger->slept - ledger->awake_in_sleep)
                           : 0;
        ledger->awake_in_sleep += awake;
        ledger->rest[state_stored(tally->state)] += awake;
        ledger->cpu_elsewhere +=
            tally->is_timed || !state_is_useful(tally->state) ? (double)tally->cpu : 0;
    }
    return ledgers;
}

/* A row for time off the CPU. Those of one place share it. */
static void add_row(struct fold *fold, struct map *rows, struct result_sample key, double wall)
{
    if (wall >= 1)
        LIST_AT(fold->result->samples, rows,
                KEY(key.thread, key.context, key.region_set, key.state, key.cause), key)
            ->wall += (int64_t)MIN(wall, 0x1p58);
}

static int64_t label(struct fold *fold, enum function_kind kind, const char *name)
{
    return catalogue_label(fold->catalogue, NONE, kind, name);
}

/* CPU time that a process used in threads which were never seen. */
static double unseen_cpu(const struct fold *fold)
{
    double cpu = (double)fold->result->threads.items[fold->first_thread].cpu;
    const struct segment_thread *first = fold_record(fold, BLOCK_THREAD, 0);
    return MAX(cpu - (double)first->cpu - (double)fold->reader->header->loading_cpu, 0);
}

/* A sample knows that its thread has slept, but not where: that must not go to what ran next. Only
 * a wait for a page is at the place of the sample. A thread may also have waited for unseen ones.
 */
static void place_blocked_time(struct fold *fold, struct ledger *ledgers, struct map *rows)
{
    double unseen = unseen_cpu(fold);
    for (size_t i = fold->first_sample, end = fold->result->samples.count; i < end; i++) {
        struct result_sample *row = &fold->result->samples.items[i];
        struct ledger *ledger = &ledgers[row->thread - fold->first_thread];
        bool is_useful = state_is_useful(row->state);
        double blocked = is_useful ? (double)row->blocked : 0, explained = MIN(blocked, unseen);
        ledger->sampled[row->state] += (double)row->wall + blocked;
        unseen -= explained;
        if (row->cause == CAUSE_IO)
            explained = blocked;
        row->wall += (int64_t)explained;
        if (blocked > explained)
            add_row(fold, rows,
                    (struct result_sample){row->thread,
                                           label(fold, FUNCTION_OTHER, UNKNOWN_PLACE_NAME),
                                           row->region_set, row->state, .cause = CAUSE_SLEEP},
                    blocked - explained);
    }
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        struct ledger *ledger = &ledgers[i];
        double tail = ledger->rest[STATE_USEFUL] - ledger->sampled[STATE_USEFUL] - unseen -
                      ledger->cpu_elsewhere - (double)thread->preempted -
                      UNSEEN_PERIODS * (double)fold_sample_period(fold, thread);
        if (tail < 1 || fold->reader->header->losses[LOSS_TIMER])
            continue;
        ledger->sampled[STATE_USEFUL] += tail;
        add_row(
            fold, rows,
            (struct result_sample){
                fold->first_thread + (int64_t)i, label(fold, FUNCTION_OTHER, UNKNOWN_PLACE_NAME),
                fold_region_set(fold, (struct region_sets){fold->reader->header->region_set, 0}),
                .cause = CAUSE_SLEEP},
            tail);
    }
}

static bool is_in_global(const struct result *result, int64_t set)
{
    EACH_MEMBER (member, result->region_members, set)
        if (member->region == GLOBAL_REGION)
            return true;
    return false;
}

static void scale_to_clocks(struct fold *fold, struct ledger *ledgers)
{
    double(*placed)[STORED_STATE_COUNT] =
        memory_new(fold_count(fold, BLOCK_THREAD), sizeof *placed);
    for (size_t i = fold->first_sample; i < fold->result->samples.count; i++) {
        struct result_sample *row = &fold->result->samples.items[i];
        size_t thread = (size_t)(row->thread - fold->first_thread);
        struct ledger *ledger = &ledgers[thread];
        double factor = MAX(ledger->rest[row->state], 0) / MAX(ledger->sampled[row->state], 1);
        factor = state_is_useful(row->state) ? factor : MIN(factor, MOST_STRETCH);
        row->wall = (int64_t)MIN((double)row->wall * factor, 0x1p58);
        row->no_core = MIN((int64_t)MIN((double)row->no_core * factor, 0x1p58), row->wall);
        placed[thread][row->state] += (double)row->wall;
        if (state_is_useful(row->state))
            sample_add_causes(row, 1, fold->times[thread].sampled);
        if (is_in_global(fold->result, row->region_set))
            ledger->in_global[row->state] -= (double)row->wall;
    }
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD) * STORED_STATE_COUNT; i++)
        ledgers[i / STORED_STATE_COUNT].rest[i % STORED_STATE_COUNT] -=
            placed[i / STORED_STATE_COUNT][i % STORED_STATE_COUNT];
    free(placed);
}

static int64_t context_without_samples(struct fold *fold, enum thread_state state)
{
    if (state_is_useful(state))
        return label(fold, FUNCTION_OTHER, NOT_SAMPLED_NAME);
    char *name = text_format("[%s, asleep]", state_label(state));
    int64_t context = label(fold,
                            state == STATE_MPI   ? FUNCTION_MPI
                            : state == STATE_GPU ? FUNCTION_GPU
                                                 : FUNCTION_OPENMP,
                            name);
    free(name);
    return context;
}

/* Less than a microsecond is rounding. */
static void add_remainders(struct fold *fold, const struct ledger *ledgers, struct map *rows)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        for (int state = 0; state < STORED_STATE_COUNT; state++) {
            double rest = ledgers[i].rest[state];
            if (rest < MICROSECOND)
                continue;
            double inside = CLAMP(ledgers[i].in_global[state], 0, rest);
            struct result_sample key = {fold->first_thread + (int64_t)i,
                                        context_without_samples(fold, state), .state = state};
            key.region_set = fold_region_set(fold, (struct region_sets){REGION_SET_GLOBAL, 0});
            add_row(fold, rows, key, inside);
            key.region_set = fold_region_set(fold, (struct region_sets){REGION_SET_STARTUP, 0});
            add_row(fold, rows, key, rest - inside);
            fold->times[i].sampled[CAUSE_COMPUTING] += state_is_useful(state) ? rest : 0;
        }
    }
}

static int64_t subject_of(struct fold *fold, const struct segment_blocking *blocking)
{
    union blocked_on subject = blocking->subject;
    if (!subject.bits)
        return NONE;
    if (blocking->operation == OPERATION_LOCK)
        return catalogue_variable(
            fold->catalogue,
            fold_location(fold, &(struct code){.module = subject.lock.module}).module,
            subject.lock.address);
    char *name = segment_text(fold->reader, subject.file);
    int64_t id = catalogue_subject(fold->catalogue, name);
    free(name);
    return id;
}

static void add_details(struct fold *fold, struct map *rows, struct segment_record record,
                        const struct result_sample *place)
{
    const struct segment_blocking *blocking = fold_at(fold, record);
    struct result_blocking key = {place->thread,
                                  place->context,
                                  place->region_set,
                                  place->cause == CAUSE_LOCK ? OPERATION_LOCK : blocking->operation,
                                  subject_of(fold, blocking),
                                  .holder = fold_frame_context(fold, blocking->holder)};
    struct result_blocking *row = LIST_AT(
        fold->result->blockings, rows,
        KEY(key.thread, key.context, key.region_set, key.operation, key.subject, key.holder), key);
    row->calls = count_add(row->calls, (int64_t)blocking->calls, 1);
    row->calls = count_add(row->calls, is_open(fold, record), 1);
    row->time = count_add(row->time, time_in(fold, record), 1);
    row->bytes = count_add(row->bytes, (int64_t)blocking->bytes, 1);
    row->small_calls = count_add(row->small_calls, (int64_t)blocking->small_calls, 1);
    row->most_bytes = MAX(row->most_bytes, (int64_t)blocking->most_bytes);
}

static void add_blockings(struct fold *fold, struct ledger *ledgers)
{
    struct map rows = {0}, details = {0};
    LIST_EACH (record, fold->reader->records[BLOCK_BLOCKINGS]) {
        const struct segment_blocking *blocking = fold_at(fold, *record);
        if (!blocking->calls && !is_open(fold, *record))
            continue;
        const struct ledger *ledger = ledger_of(fold, ledgers, record->thread);
        struct result_sample key = {
            fold_thread_id(fold, record->thread), blocking_context(fold, blocking),
            fold_region_set(fold, blocking->sets), .state = state_stored(blocking->state)};
        key.cause = cause_at(fold->catalogue, key.context, operation_cause(blocking->operation));
        double time = (double)time_in(fold, *record);
        if (key.cause == CAUSE_SLEEP)
            time *= 1 - ledger->awake_in_sleep / MAX(ledger->slept, 1);
        add_row(fold, &rows, key, time);
        fold->times[key.thread - fold->first_thread].timed[blocked_column(blocking)][key.cause] +=
            time;
        int64_t *calls = &fold->result->threads.items[key.thread].blockings;
        *calls = count_add(*calls, (int64_t)blocking->calls, 1);
        if (operation_cause(blocking->operation) == CAUSE_IO || key.cause == CAUSE_LOCK)
            add_details(fold, &details, *record, &key);
        if (is_open(fold, *record) && owner_of(fold, *record) == fold_main_thread(fold)) {
            fold->result->processes.items[fold->process].last_context = key.context;
            fold->result->processes.items[fold->process].is_blocked = true;
        }
    }
    map_free(&rows);
    map_free(&details);
}

void fold_causes(struct fold *fold)
{
    struct map rows = {0};
    struct ledger *ledgers = open_ledgers(fold);
    fold->times = NEW(struct thread_causes, fold_count(fold, BLOCK_THREAD));
    if (fold_count(fold, BLOCK_THREAD))
        place_blocked_time(fold, ledgers, &rows);
    scale_to_clocks(fold, ledgers);
    add_remainders(fold, ledgers, &rows);
    fold->first_timed = fold->result->samples.count;
    add_blockings(fold, ledgers);
    map_free(&rows);
    free(ledgers);
}
