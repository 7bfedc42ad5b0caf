/* A thread's events, as a row of running words in the order of `event_plan`. Regions, markers and
 * timers all take differences of it. Call from the thread that is given, outside signal handlers.
 * They keep errno. */
#pragma once

#include "runtime/thread.h"

/* The probe that sets process.events_epoch, that of sources/counters/, defines these three. They
 * are no members of struct probe because each visit to a region inlines them. */

/* Brings thread->words up to date. Only if the run has a plan. */
void words_read(struct thread *thread);
/* Just before the process's set of regions changes, with the caller's words up to date. `teams_ran`
 * says that OpenMP's workers may have worked since the last call. */
void words_settle(struct thread *caller, bool teams_ran);
void words_note_state(struct thread *thread);

/* words_read, for any run. */
#define WORDS_REFRESH(thread) (UNLIKELY(process.events_epoch) ? words_read(thread) : (void)0)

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
