/* The events of the plan, as a row of running words for each thread. In a run without a plan these
 * do nothing. Call from the thread that is given, outside signal handlers, unless noted. They keep
 * errno. */
#pragma once

#include "runtime/process.h"
#include "sources/counters/probe/descriptors.h"

struct thread;

struct thread_events {
    uint64_t *now;  /* its ROW_NOW; NULL until it has joined */
    uint64_t live;  /* one bit for each slot that runs. Other words stand still */
    uint32_t epoch; /* of the plan that it has joined */
    struct counted_totals *const *totals;
    bool is_waiting, is_useful, is_free; /* a free thread makes no transitions */
    bool is_busy;                        /* a sample must leave the two below alone */
    uint64_t cycles_seen, instructions_seen;
    struct segment_bank *banks[16];
    uint64_t offsets[MOST_WORDS]; /* a word, less what its slot reads */
    struct descriptor descriptors[MOST_PLAN_ROWS];
    uint64_t at_overflow[MOST_SLOTS];
};

extern struct plan event_plan __attribute__((visibility("hidden")));

/* Takes the plan from the environment, or in the child of a fork keeps it. Before any thread is
 * followed. */
void events_start(void);

/* For a stand-in, in serial code. False if the run has a plan that must stay, or this is unsound.
 */
bool events_use_plan(const char *text);

/* Until the next plan, threads that ran in the cache for events' sake run natively. */
void events_pause(void);

/* For a plan that switches. In serial code. */
void events_next_group(void);
unsigned events_group(void);

void events_begin_thread(struct thread *thread);
void events_end_thread(struct thread *thread);

/* In the child of a fork, for each of the parent's threads. */
void events_forget_thread(struct thread *thread);

/* Brings `now` up to date. Only if the run has a plan. */
void events_read(struct thread *thread);

/* The same, for any run. */
#define EVENTS_REFRESH(thread) (UNLIKELY(process.events_epoch) ? events_read(thread) : (void)0)

void events_note_state(struct thread *thread);

/* From the thread's signal handler. */
void events_sample(struct thread *thread);

/* Reads all threads' words for a reader of the segment. From any thread; async-signal-safe. */
void events_publish(void);

/* A thread's words now, as any thread sees them. It must have joined. May change errno. */
void events_peek(struct thread *thread, uint64_t *words);

static inline uint64_t *words_at(uint32_t offset, size_t row)
{
    return (uint64_t *)segment_at(&process.segment, offset) + row * process.event_words;
}

/* Adds the words to a row, or with a sign of -1 takes them off. Either may be missing. */
static inline void words_add(uint32_t offset, size_t row, const uint64_t *words, int sign)
{
    if (!offset || !words)
        return;
    uint64_t *sums = words_at(offset, row);
    for (size_t i = 0, count = event_plan.word_count; i < count; i++)
        sums[i] += sign > 0 ? words[i] : -words[i];
}
