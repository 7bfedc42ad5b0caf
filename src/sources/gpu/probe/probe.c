#include <stdlib.h>

#include "segment/gpu_variables.h"
#include "sources/gpu/probe/calls.h"
#include "sources/gpu/probe/core.h"
#include "sources/gpu/probe/history.h"
#include "sources/gpu/probe/omp_target.h"
#include "sources/gpu/probe/polling.h"

static void start(void)
{
    if (process.life == 1)
        gpus_are_ignored = getenv(NO_GPU_VARIABLE);
}

static void end(enum ending ending)
{
    if (gpu_is_started() && (ending == ENDING_QUICK || ending == ENDING_EXEC))
        process_count_loss(LOSS_GPU_UNREAD);
}

static void sample(struct thread *thread, const ucontext_t *context, struct segment_tally *tally,
                   const struct sample_account *account)
{
    (void)thread, (void)context;
    if (tally && state_is_useful(tally->state))
        gpu_note_sample(tally, account->cpu);
}

const struct probe gpu_probe = {
    .thread_size = sizeof(struct thread_gpu),
    .start = start,
    .end_global = polling_run,
    .end = end,
    .change_regions = history_note,
    .use_ompt = omp_target_use_ompt,
    .sample = sample,
};
