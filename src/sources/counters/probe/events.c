#include "sources/counters/probe/events.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "runtime/counting.h"
#include "runtime/counting_setup.h"
#include "runtime/regions/registry.h"
#include "runtime/state.h"
#include "runtime/thread_life.h"
#include "segment/launchers.h"
#include "segment/totals.h"
#include "sources/counters/probe/ledger.h"
#include "sources/counters/probe/overflows.h"

static char plan_text[LONGEST_PLAN + 1], plan_pieces[LONGEST_PLAN + 1];
static unsigned active_group;
static bool is_for_this_cpu;

static bool store_plan(void)
{
    struct segment_header *header = process.segment.header;
    uint32_t length = (uint32_t)strlen(plan_text);
    struct block *block =
        segment_allocate(&process.segment, SHARE_counters, BLOCK_TEXT, sizeof *block + length);
    if (!block)
        return false;
    header->event_words = process.event_words =
        event_plan.header.flags & PLAN_MAY_CHANGE ? MOST_WORDS : (uint32_t)event_plan.word_count;
    header->event_plan = (struct segment_text){
        segment_offset(&process.segment, memcpy(block + 1, plan_text, length)), length};
    return true;
}

static bool take_plan(const char *text)
{
    bool fits = memccpy(plan_text, text, '\0', sizeof plan_text);
    if (fits && plan_read(&event_plan, memcpy(plan_pieces, plan_text, strlen(plan_text) + 1)) &&
        store_plan()) {
        is_for_this_cpu = event_plan.header.cpu == plan_this_cpu();
        active_group = 0;
        return true;
    }
    memset(&event_plan, 0, sizeof event_plan);
    process_count_loss(LOSS_EVENT_PLAN);
    return false;
}

void events_start(void)
{
    const char *text = getenv(PLAN_VARIABLE);
    if (process.events_epoch)
        process.events_epoch = store_plan();
    else if (text && process.life == 1 && process.run.sample_period)
        process.events_epoch = take_plan(text);
}

/* Reading */

static void add_useful(struct thread *thread, const uint64_t *words)
{
    struct thread_events *events = events_of(thread);
    uint64_t cycles = words[event_plan.slots.items[event_plan.header.cycles].word],
             instructions = words[event_plan.slots.items[event_plan.header.instructions].word];
    if (events->is_useful) {
        thread->record->totals.cycles += cycles - events->cycles_seen;
        thread->record->totals.instructions += instructions - events->instructions_seen;
    }
    events->cycles_seen = cycles;
    events->instructions_seen = instructions;
}

static ALWAYS_INLINE void read_own(struct thread *thread)
{
    if (LIKELY(event_plan.header.cycles == MOST_SLOTS)) {
        events_read_live(thread, thread->words);
        return;
    }
    STORE(events_of(thread)->is_busy, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    events_read_live(thread, thread->words);
    add_useful(thread, thread->words);
    STORE(events_of(thread)->is_busy, false);
}

/* Starting and stopping */

static bool is_in_active_group(const struct plan_slot *slot)
{
    return !(event_plan.header.flags & PLAN_SWITCHES) || slot->group == active_group;
}

/* A thread's counters stand still while it waits in OpenMP; counting sees to that by itself. */
static uint64_t slots_due(const struct thread_events *events)
{
    uint64_t due = 0;
    PLAN_EACH (slot, event_plan.slots)
        if (is_in_active_group(slot) && (slot->kind != SLOT_COUNTED || events->totals) &&
            (slot->kind != SLOT_THREAD || !events->is_waiting))
            due |= UINT64_C(1) << (slot - event_plan.slots.items);
    return due;
}

/* `now` must be up to date for the slots that stop. */
static void make_live(struct thread *thread, uint64_t slots)
{
    struct thread_events *events = events_of(thread);
    for (uint64_t left = slots & ~events->live; left; left &= left - 1) {
        const struct plan_slot *slot = &event_plan.slots.items[__builtin_ctzll(left)];
        uint64_t raw[PERF_WORDS];
        for (size_t word = events_read_slot(thread, slot, raw); word--;)
            events->offsets[slot->word + word] = thread->words[slot->word + word] - raw[word];
    }
    STORE(events->live, slots);
}

static void enable_active_group(struct thread_events *events)
{
    PLAN_EACH (slot, event_plan.slots)
        for (uint64_t i = 0; event_plan.header.flags & PLAN_SWITCHES && i < slot->source_count; i++)
            descriptor_enable(&events->descriptors[slot->first_source + i],
                              is_in_active_group(slot));
}

/* A socket has few counters, so one thread of the node's first rank reads them. */
static bool reads_sockets(const struct thread *thread)
{
    return thread->record->tid == process.pid && process.life == 1 && is_first_task_of_node();
}

static void open_slot(struct thread *thread, const struct plan_slot *slot)
{
    bool is_sampled = event_plan.header.flags & PLAN_SAMPLES && process.run.sample_period;
    for (uint64_t i = slot->first_source; i < slot->first_source + slot->source_count; i++) {
        const struct plan_source *source = &event_plan.sources.items[i];
        struct descriptor *descriptor = &events_of(thread)->descriptors[i];
        /* The signal for an event of the kernel's could break a system call. */
        bool signals = is_sampled && !source->in_kernel && !overflow_is_clock(source);
        uint64_t rate = signals ? SECOND / process.run.sample_period : 0;
        if (source->type != PERF_TYPE_SOFTWARE && !is_for_this_cpu)
            process_count_loss(LOSS_EVENT_CPU);
        else if (slot->kind == SLOT_THREAD)
            descriptor_open(descriptor, source, (struct perf_target){0, -1, rate});
        else if (reads_sockets(thread))
            descriptor_open(descriptor, source, (struct perf_target){-1, (int)source->cpu, 0});
    }
    events_of(thread)->at_overflow[slot - event_plan.slots.items] = 0;
}

static void close_all(struct thread_events *events)
{
    STORE(events->live, 0);
    events->epoch = 0;
    PLAN_EACH (source, event_plan.sources)
        descriptor_close(&events->descriptors[source - event_plan.sources.items]);
}

static void classify(struct thread *thread)
{
    enum thread_state state = thread->record->state;
    events_of(thread)->is_waiting =
        !state_is_useful(state) && !state_is_mpi(state) && !state_is_gpu(state);
    events_of(thread)->is_useful =
        state == STATE_TEAM_USEFUL || (state == STATE_USEFUL && thread->record->tid == process.pid);
}

/* The lock keeps two threads from changing the limit on descriptors at once. */
static __attribute__((noinline)) void join(struct thread *thread)
{
    KEEP_ERRNO;
    struct thread_events *events = events_of(thread);
    struct segment_thread *record = thread->record;
    events->epoch = process.events_epoch;
    if (!record->words)
        record->words = storage_rows(&thread->storage, SHARE_counters, THREAD_ROWS);
    if (!record->words || thread->is_mpi_setup)
        return;
    state_tell_code_cache(thread, STATE_ABSENT);
    events->totals = counting_totals();
    thread->next_boundary = 0;
    record->last_cpu = (uint32_t)sched_getcpu();
    regions_lock();
    thread->words = words_at(record->words, ROW_NOW);
    PLAN_EACH (slot, event_plan.slots)
        open_slot(thread, slot);
    enable_active_group(events);
    classify(thread);
    make_live(thread, slots_due(events));
    ledger_add_thread(thread);
    regions_unlock();
}

ALWAYS_INLINE void words_read(struct thread *thread)
{
    if (UNLIKELY(events_of(thread)->epoch != process.events_epoch))
        join(thread);
    if (UNLIKELY(process.simulates_caches))
        counting_request(COUNTING_UPDATE);
    if (LIKELY(thread->words))
        read_own(thread);
}

void events_begin_thread(struct thread *thread)
{
    WORDS_REFRESH(thread);
}

void events_end_thread(struct thread *thread)
{
    if (!thread->words)
        return;
    words_read(thread);
    events_sample(thread);
    regions_lock();
    close_all(events_of(thread));
    ledger_remove_thread(thread);
    regions_unlock();
}

void events_forget(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        PLAN_EACH (source, event_plan.sources)
            descriptor_forget(&events_of(thread)->descriptors[source - event_plan.sources.items]);
}

void words_note_state(struct thread *thread)
{
    struct thread_events *events = events_of(thread);
    if (!thread->words || events->epoch != process.events_epoch || thread != this_thread)
        return;
    bool was_waiting = events->is_waiting, was_useful = events->is_useful;
    classify(thread);
    bool is_useful = events->is_useful;
    if (was_waiting == events->is_waiting &&
        (was_useful == is_useful || event_plan.header.cycles == MOST_SLOTS))
        return;
    events->is_useful = was_useful;
    read_own(thread);
    events->is_useful = is_useful;
    make_live(thread, slots_due(events));
}

/* What runs after the process's end, as libc's last flush does, is in no region's time either. */
void events_sample(struct thread *thread)
{
    if (!thread->words || LOAD(process.segment.header->ending) != ENDING_NONE)
        return;
    uint64_t *sampled = words_at(thread->record->words, ROW_SAMPLED);
    events_peek(thread, sampled);
    thread->record->last_cpu = (uint32_t)sched_getcpu();
    if (event_plan.header.cycles != MOST_SLOTS && !events_of(thread)->is_busy)
        add_useful(thread, sampled);
}

void events_publish(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread == this_thread)
            events_sample(thread);
        else if (LOAD(thread->words))
            events_peek(thread, words_at(thread->record->words, ROW_SAMPLED));
    }
}

/* The words run on through a change of the plan, so after one only their differences mean anything.
 */
bool events_thread_total(pid_t tid, const struct plan_event *event, double *total)
{
    KEEP_ERRNO;
    const struct plan_slot *slot = plan_first_slot(&event_plan, event);
    uint64_t words[MOST_WORDS];
    struct thread *thread = threads_first();
    while (thread && (thread->record->tid != tid || !LOAD(events_of(thread)->epoch)))
        thread = thread->next;
    if (!thread || !LOAD(thread->words))
        return false;
    events_peek(thread, words);
    bool is_known = process.events_epoch == 1 &&
                    (!slot || slot->kind != SLOT_COUNTED || events_of(thread)->totals);
    *total = is_known ? plan_value(&event_plan, event, words).count : NAN;
    return true;
}

bool events_use_plan(const char *text)
{
    KEEP_ERRNO;
    if (!process.active || (process.events_epoch && !(event_plan.header.flags & PLAN_MAY_CHANGE)))
        return false;
    regions_lock();
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        close_all(events_of(thread));
    bool is_sound = take_plan(text);
    process.events_epoch = is_sound ? process.events_epoch + 1 : 0;
    regions_unlock();
    counting_keep_totals();
    if (thread_current())
        WORDS_REFRESH(this_thread);
    return is_sound;
}

void events_pause(void)
{
    if (event_plan.header.flags & PLAN_MAY_CHANGE)
        counting_pause();
}

void events_next_group(void)
{
    KEEP_ERRNO;
    if (!(event_plan.header.flags & PLAN_SWITCHES))
        return;
    regions_lock();
    active_group = (active_group + 1) % event_plan.groups.count;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (!thread->words || events_of(thread)->epoch != process.events_epoch)
            continue;
        events_read_live(thread, thread->words);
        enable_active_group(events_of(thread));
        make_live(thread, slots_due(events_of(thread)));
    }
    regions_unlock();
}

unsigned events_group(void)
{
    return active_group;
}
