#include "sources/counters/probe/ledger.h"

#include "runtime/regions/registry.h"
#include "sources/counters/probe/thread_events.h"

/* Threads that tell us nothing as they work, such as a BLAS library's. The caller reads theirs. */
static unsigned free_threads;

/* Another thread that did nothing in a set needs no credit for it. */
static __attribute__((noinline)) struct segment_credit *
find_credit(struct thread *caller, struct thread *thread, uint32_t set, const uint64_t *words)
{
    if (thread != caller && !memcmp(words, words_at(thread->record->words, ROW_CREDITED),
                                    event_plan.word_count * sizeof *words))
        return NULL;
    struct segment_credit *credit = region_credit(thread, set);
    if (credit && !credit->words)
        credit->words = storage_rows(&caller->storage, SHARE_regions, 1);
    return credit && credit->words ? credit : NULL;
}

static ALWAYS_INLINE void credit_thread(struct thread *caller, struct thread *thread,
                                        const uint64_t *words)
{
    uint32_t set = LOAD(process.region_set);
    struct segment_credit **recent =
        &events_of(thread)->credits[(hash_word(set) >> 32) % LENGTH(events_of(thread)->credits)];
    struct segment_credit *credit = *recent;
    if (UNLIKELY(!credit || credit->set != set) &&
        !(credit = *recent = find_credit(caller, thread, set, words)))
        return;
    uint64_t *sums = words_at(credit->words, 0),
             *credited = words_at(thread->record->words, ROW_CREDITED);
    for (size_t i = 0, count = event_plan.word_count; i < count; i++) {
        sums[i] += words[i] - credited[i];
        credited[i] = words[i];
    }
}

/* A worker read its own words as it began to wait. */
static __attribute__((noinline)) void credit_others(struct thread *caller)
{
    KEEP_ERRNO;
    regions_lock();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        uint64_t words[MOST_WORDS];
        if (thread == caller || !thread->words || events_of(thread)->epoch != process.events_epoch)
            continue;
        bool is_current = thread->made_by_openmp && events_of(thread)->is_waiting;
        if (!is_current)
            events_peek(thread, words);
        credit_thread(caller, thread, is_current ? thread->words : words);
    }
    regions_unlock();
}

ALWAYS_INLINE void words_settle(struct thread *caller, bool teams_ran)
{
    if (LIKELY(caller->words))
        credit_thread(caller, caller, caller->words);
    if (UNLIKELY(teams_ran || LOAD(free_threads) || caller->record->tid != process.pid))
        credit_others(caller);
}

void ledger_add_thread(struct thread *thread)
{
    bool is_free = !thread->made_by_openmp && thread->record->tid != process.pid;
    free_threads += is_free - events_of(thread)->is_free;
    events_of(thread)->is_free = is_free;
}

void ledger_remove_thread(struct thread *thread)
{
    credit_thread(thread, thread, thread->words);
    free_threads -= events_of(thread)->is_free;
    events_of(thread)->is_free = false;
}

void ledger_forget(void)
{
    free_threads = 0;
}
