#include "sources/gpu/probe/calls.h"

#include <string.h>

#include "runtime/known_paths.h"
#include "runtime/state.h"
#include "runtime/thread_life.h"
#include "segment/totals.h"

bool gpus_are_ignored;
THREAD_LOCAL unsigned gpu_own_work;
static THREAD_LOCAL unsigned depth;

static struct segment_gpu_call *record_at(struct thread *thread, struct segment_frame *frame,
                                          const char *name)
{
    struct region_sets sets = {LOAD(process.region_set), thread->record->region_set};
    struct segment_gpu_call *call = NULL;
    for (uint32_t *link = &frame->tallies; *link; link = &call->next) {
        call = segment_at(&process.segment, *link);
        if (call->key != (uintptr_t)name || memcmp(&call->sets, &sets, sizeof sets) != 0)
            continue;
        /* A path may have been in many regions; the latest stays first. */
        uint32_t offset = *link;
        *link = call->next;
        call->next = frame->tallies;
        frame->tallies = offset;
        return call;
    }
    call = segment_reserve(&process.segment, SHARE_gpu, &gpu_of(thread)->calls, BLOCK_GPU_CALLS,
                           sizeof *call, segment_offset(&process.segment, thread->record));
    if (!call)
        return NULL;
    *call = (struct segment_gpu_call){frame->tallies, segment_offset(&process.segment, frame), sets,
                                      .key = (uintptr_t)name};
    strncpy(call->name, name, sizeof call->name - 1);
    frame->tallies = segment_offset(&process.segment, call);
    block_commit(gpu_of(thread)->calls);
    return call;
}

/* What an MPI library does with the GPU is MPI's time. */
void gpu_enter(const char *name, struct caller from)
{
    KEEP_ERRNO;
    struct thread *thread = depth++ || gpu_own_work || gpus_are_ignored ? NULL : thread_current();
    if (!thread || !state_is_useful(thread->record->state))
        return;
    struct segment_thread *record = thread->record;
    gpu_of(thread)->paths.tree.share = SHARE_gpu;
    struct segment_frame *frame = known_path_of(&gpu_of(thread)->paths, thread, from, 0);
    if (!frame || !(gpu_of(thread)->call = record_at(thread, frame, name)))
        return;
    gpu_of(thread)->call->calls++;
    record->totals.calls[SITE_GPU]++;
    record->site = segment_offset(&process.segment, gpu_of(thread)->call);
    gpu_of(thread)->previous = state_switch(thread, record->in_team ? STATE_TEAM_GPU : STATE_GPU);
    gpu_of(thread)->began = thread->since;
}

/* A back end may have attached in the middle of a call. */
void gpu_leave(void)
{
    KEEP_ERRNO;
    struct thread *thread = this_thread;
    if (!depth || --depth || !thread || !gpu_of(thread)->call)
        return;
    state_switch(thread, gpu_of(thread)->previous);
    gpu_of(thread)->call->ticks += thread->since - gpu_of(thread)->began;
    gpu_of(thread)->call = NULL;
}

uint32_t gpu_present_call(void)
{
    return this_thread && gpu_of(this_thread)->call
               ? segment_offset(&process.segment, gpu_of(this_thread)->call)
               : 0;
}

/* A part of the number lies above the call's record. */
static uint64_t numbered_calls[1 << 18];

void gpu_number_call(uint64_t number)
{
    STORE(numbered_calls[number % LENGTH(numbered_calls)], number << 32 | gpu_present_call());
}

uint32_t gpu_numbered_call(uint64_t number)
{
    uint64_t known = LOAD(numbered_calls[number % LENGTH(numbered_calls)]);
    return known >> 32 == (uint32_t)number ? (uint32_t)known : 0;
}
