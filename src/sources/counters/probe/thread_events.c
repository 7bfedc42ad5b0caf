#include "sources/counters/probe/thread_events.h"

#include <string.h>

static bool read_socket(struct thread_events *events, const struct plan_slot *slot, uint64_t *raw)
{
    memset(raw, 0, PERF_WORDS * sizeof *raw);
    for (uint64_t i = 0; i < slot->source_count; i++) {
        uint64_t part[PERF_WORDS];
        if (!descriptor_read(&events->descriptors[slot->first_source + i], false, part))
            return false;
        for (int word = 0; word < PERF_WORDS; word++)
            raw[word] += part[word];
    }
    return true;
}

static ALWAYS_INLINE uint64_t read_counted(const struct thread_events *events,
                                           const struct plan_slot *slot)
{
    const uint64_t *copies = LOAD(*events->totals)->of[slot->measure];
    _Static_assert(TOTAL_COPIES == 4, "GCC does not unroll a loop of atomic loads");
    return LOAD(copies[0]) + LOAD(copies[1]) + LOAD(copies[2]) + LOAD(copies[3]);
}

__attribute__((noinline)) size_t events_read_slot(struct thread *thread,
                                                  const struct plan_slot *slot, uint64_t *raw)
{
    KEEP_ERRNO;
    struct thread_events *events = events_of(thread);
    if (slot->kind == SLOT_SOCKET)
        return read_socket(events, slot, raw) ? PERF_WORDS : 0;
    if (slot->kind == SLOT_THREAD)
        return descriptor_read(&events->descriptors[slot->first_source], thread == this_thread, raw)
                   ? PERF_WORDS
                   : 0;
    clockid_t clock = LOAD(thread->cpu_clock);
    raw[0] = slot->kind == SLOT_COUNTED ? read_counted(events, slot)
             : clock                    ? (uint64_t)clock_read(clock)
                                        : 0;
    return slot->kind == SLOT_COUNTED || raw[0];
}

ALWAYS_INLINE void events_read_live(struct thread *thread, uint64_t *words)
{
    const struct thread_events *events = events_of(thread);
    for (uint64_t left = LOAD(events->live); left; left &= left - 1) {
        const struct plan_slot *slot = &event_plan.slots.items[__builtin_ctzll(left)];
        if (LIKELY(slot->kind == SLOT_COUNTED)) {
            words[slot->word] = read_counted(events, slot) + events->offsets[slot->word];
            continue;
        }
        uint64_t raw[PERF_WORDS];
        for (size_t word = events_read_slot(thread, slot, raw); word--;)
            words[slot->word + word] = raw[word] + events->offsets[slot->word + word];
    }
}

void events_peek(struct thread *thread, uint64_t *words)
{
    for (size_t i = 0; i < event_plan.word_count; i++)
        words[i] = LOAD(thread->words[i]);
    events_read_live(thread, words);
}
