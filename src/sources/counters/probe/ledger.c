#include "sources/counters/probe/ledger.h"

#include "runtime/regions/registry.h"
#include "sources/counters/probe/thread_events.h"

/* Threads that tell us nothing as they work, such as a BLAS library's. The caller reads theirs. */
static unsigned free_threads;

/* Another thread that did nothing in a set needs no bank for it. */
static __attribute__((noinline)) struct segment_bank *
find_bank(struct thread *caller, struct thread *thread, uint32_t set, const uint64_t *words)
{
    if (thread != caller && !memcmp(words, words_at(thread->record->words, ROW_BANKED),
                                    event_plan.word_count * sizeof *words))
        return NULL;
    struct segment_bank *bank = region_bank(thread, set);
    if (bank && !bank->words)
        bank->words = storage_rows(&caller->storage, SHARE_regions, 1);
    return bank && bank->words ? bank : NULL;
}

static ALWAYS_INLINE void credit_thread(struct thread *caller, struct thread *thread,
                                        const uint64_t *words)
{
    uint32_t set = LOAD(process.region_set);
    struct segment_bank **recent =
        &events_of(thread)->banks[(hash_word(set) >> 32) % LENGTH(events_of(thread)->banks)];
    struct segment_bank *bank = *recent;
    if (UNLIKELY(!bank || bank->set != set) &&
        !(bank = *recent = find_bank(caller, thread, set, words)))
        return;
    uint64_t *sums = words_at(bank->words, 0),
             *banked = words_at(thread->record->words, ROW_BANKED);
    for (size_t i = 0, count = event_plan.word_count; i < count; i++) {
        sums[i] += words[i] - banked[i];
        banked[i] = words[i];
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
