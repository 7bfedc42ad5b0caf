/* A thread's open events, and reading them. Async-signal-safe. Other threads change them only under
 * the lock of regions. */
#pragma once

#include "runtime/words.h"
#include "sources/counters/probe/descriptors.h"

struct thread_events {
    uint64_t live;  /* one bit for each slot that runs. Other words stand still */
    uint32_t epoch; /* of the plan that it has joined */
    struct counted_totals *const *totals;
    bool is_waiting, is_useful, is_free; /* a free thread makes no transitions */
    bool is_busy;                        /* a sample must leave the two below alone */
    uint64_t cycles_seen, instructions_seen;
    struct segment_credit *credits[16];
    uint64_t offsets[MOST_WORDS]; /* a word, less what its slot reads */
    struct descriptor descriptors[MOST_PLAN_ROWS];
    uint64_t at_overflow[MOST_SLOTS];
    struct block *overflows; /* being filled */
};

static ALWAYS_INLINE struct thread_events *events_of(const struct thread *thread)
{
    return probe_data(thread, PROBE_counters);
}

/* Returns how many words it read. Keeps errno. */
size_t events_read_slot(struct thread *thread, const struct plan_slot *slot, uint64_t *raw);
/* Brings the words of the slots that run up to date. */
void events_read_live(struct thread *thread, uint64_t *words);

/* A thread's words now, as any thread sees them. It must have joined. May change errno. */
void events_peek(struct thread *thread, uint64_t *words);
