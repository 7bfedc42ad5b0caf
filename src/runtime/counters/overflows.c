#include "runtime/counters/overflows.h"

bool overflow_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN && event_plan.header.flags & PLAN_SAMPLES;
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
    struct block **block = &thread->sampler.overflows;
    struct segment_overflow *record = segment_reserve(&process.segment, block, BLOCK_OVERFLOWS,
                                                      sizeof *record, thread->storage.owner);
    if (record) {
        *record = (struct segment_overflow){tally->overflows,
                                            segment_offset(&process.segment, tally), slot, 0};
        tally->overflows = segment_offset(&process.segment, record);
        block_commit(*block);
    }
    return record;
}

void overflow_take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context)
{
    struct sampler *sampler = &thread->sampler;
    for (uint64_t slot = 0; slot < event_plan.slots.count; slot++) {
        const struct plan_slot *planned = &event_plan.slots.items[slot];
        struct descriptor *descriptor = &thread->events.descriptors[planned->first_source];
        uint64_t words[PERF_WORDS], *before = &thread->events.at_overflow[slot];
        if (planned->kind != SLOT_THREAD || descriptor->number != info->si_fd ||
            !descriptor_read(descriptor, true, words))
            continue;
        call_path_capture(&sampler->path, thread, context);
        struct segment_tally *tally =
            call_tree_tally(&sampler->tree, thread->record, &sampler->path);
        struct segment_overflow *record = tally ? record_of(thread, tally, slot) : NULL;
        if (record)
            record->count += words[WORD_COUNT] - *before;
        *before = words[WORD_COUNT];
    }
}
