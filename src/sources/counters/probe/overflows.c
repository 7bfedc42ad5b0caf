#include "sources/counters/probe/overflows.h"

#include <fcntl.h>

#include "runtime/call_path.h"
#include "runtime/sampler.h"
#include "sources/counters/probe/thread_events.h"
#include "sources/counters/records.h"

/* Any signal can have that code, and the program may ask for ours for a descriptor of its own. One
 * that is closed by now was a counter of a plan or a thread that has ended. */
bool overflow_sent(const siginfo_t *info)
{
    KEEP_ERRNO;
    if (!is_sampling_signal(info->si_signo) || info->si_code != POLL_IN ||
        !(event_plan.header.flags & PLAN_SAMPLES))
        return false;
    for (uint64_t i = 0; this_thread && i < event_plan.sources.count; i++)
        if (events_of(this_thread)->descriptors[i].is_open &&
            events_of(this_thread)->descriptors[i].number == info->si_fd)
            return true;
    return fcntl(info->si_fd, F_GETFD) < 0;
}

void overflows_use_signal(struct thread *thread, int signal)
{
    for (uint64_t i = 0; i < event_plan.sources.count; i++)
        descriptor_use_signal(&events_of(thread)->descriptors[i], signal);
}

static struct segment_overflow *record_of(struct thread *thread, struct segment_tally *tally,
                                          uint64_t slot)
{
    for (uint32_t offset = tally->overflows; offset;) {
        struct segment_overflow *record = segment_at(&process.segment, offset);
        if (record->slot == slot)
            return record;
        offset = record->next;
    }
    struct block **block = &events_of(thread)->overflows;
    struct segment_overflow *record =
        segment_reserve(&process.segment, SHARE_counters, block, BLOCK_OVERFLOWS, sizeof *record,
                        thread->storage.owner);
    if (record) {
        *record = (struct segment_overflow){tally->overflows,
                                            segment_offset(&process.segment, tally), slot, 0};
        tally->overflows = segment_offset(&process.segment, record);
        block_commit(*block);
    }
    return record;
}

static void charge(struct thread *thread, uint64_t slot, const ucontext_t *context)
{
    struct sampler *sampler = &thread->sampler;
    uint64_t source = event_plan.slots.items[slot].first_source;
    uint64_t words[PERF_WORDS], *before = &events_of(thread)->at_overflow[slot];
    if (!descriptor_read(&events_of(thread)->descriptors[source], true, words))
        return;
    call_path_capture(&sampler->path, thread, context);
    struct segment_tally *tally = call_tree_tally(&sampler->tree, thread->record, &sampler->path);
    struct segment_overflow *record = tally ? record_of(thread, tally, slot) : NULL;
    if (record)
        record->count += words[WORD_COUNT] - *before;
    *before = words[WORD_COUNT];
}

void overflow_take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context)
{
    for (uint64_t slot = 0; slot < event_plan.slots.count; slot++) {
        const struct plan_slot *planned = &event_plan.slots.items[slot];
        if (planned->kind == SLOT_THREAD &&
            events_of(thread)->descriptors[planned->first_source].number == info->si_fd)
            charge(thread, slot, context);
    }
}

bool overflow_is_clock(const struct plan_source *source)
{
    return source->type == PERF_TYPE_SOFTWARE && !source->in_kernel &&
           (source->config == PERF_COUNT_SW_TASK_CLOCK ||
            source->config == PERF_COUNT_SW_CPU_CLOCK);
}

void overflow_charge_clocks(struct thread *thread, const ucontext_t *context)
{
    if (!(event_plan.header.flags & PLAN_SAMPLES))
        return;
    for (uint64_t slot = 0; slot < event_plan.slots.count; slot++) {
        const struct plan_slot *planned = &event_plan.slots.items[slot];
        if (planned->kind == SLOT_THREAD &&
            overflow_is_clock(&event_plan.sources.items[planned->first_source]))
            charge(thread, slot, context);
    }
}
