#include "sources/counters/probe/events.h"
#include "sources/counters/probe/ledger.h"
#include "sources/counters/probe/markers.h"
#include "sources/counters/probe/overflows.h"

static void after_fork(void)
{
    markers_forget();
    ledger_forget();
    events_forget();
}

static void end(enum ending ending)
{
    (void)ending;
    events_publish();
}

static void sample(struct thread *thread, const ucontext_t *context, struct segment_tally *tally,
                   const struct sample_account *account)
{
    (void)tally, (void)account;
    overflow_charge_clocks(thread, context);
    events_sample(thread);
}

const struct probe counters_probe = {
    .thread_size = sizeof(struct thread_events),
    .start = events_start,
    .after_fork = after_fork,
    .end = end,
    .begin_thread = events_begin_thread,
    .end_thread = events_end_thread,
    .sample = sample,
    .sent_signal = overflow_sent,
    .take_signal = overflow_take_sample,
    .use_signal = overflows_use_signal,
};
