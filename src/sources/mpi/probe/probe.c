/* Notes what a thread does between its MPI calls. The runtime that has no MPI wrappers has this
 * file all the same. */
#include "sources/mpi/probe/own.h"

/* One stands for both, with a chance in proportion to its time; so sums stay right on average. */
static void join(struct gap *gap, struct log_sample *into, struct log_sample other)
{
    into->time += other.time;
    gap->random = hash_word(gap->random + 1);
    if ((float)(gap->random >> 40) * 0x1p-24F * into->time < other.time)
        into->record = other.record;
}

static __attribute__((noinline)) void halve(struct gap *gap)
{
    float total = 0;
    for (unsigned i = 0; i < gap->count; i++)
        total += gap->of[i].time;
    gap->least = 4 * total / (float)gap->room;
    unsigned kept = 1;
    for (unsigned i = 1; i < gap->count; i++)
        if (gap->of[kept - 1].time + gap->of[i].time <= gap->least)
            join(gap, &gap->of[kept - 1], gap->of[i]);
        else
            gap->of[kept++] = gap->of[i];
    gap->count = MIN(kept, gap->room - 1);
    gap->least /= 2;
}

static ALWAYS_INLINE void add_part(struct gap *gap, uint32_t record, float time)
{
    if (UNLIKELY(gap->count == gap->room))
        halve(gap);
    struct log_sample *last = &gap->of[MAX(gap->count, 1) - 1];
    if (gap->count && last->time < gap->least && last->record != record)
        join(gap, last, (struct log_sample){record, time});
    else if (gap->count && last->record == record)
        last->time += time;
    else
        gap->of[gap->count++] = (struct log_sample){record, time};
}

static void sample(struct thread *thread, const ucontext_t *context, struct segment_tally *tally,
                   const struct sample_account *account)
{
    (void)context;
    struct gap *gap = &own_of(thread)->gap;
    if (!gap->room || !tally || tally->is_timed || state_is_mpi(tally->state) ||
        thread->blocking.busy_at)
        return;
    uint32_t record = segment_offset(&process.segment, tally);
    add_part(gap, record, (float)account->cpu);
    if (account->preempted > account->cpu / 8)
        add_part(gap, record + SAMPLE_NO_CORE, (float)account->preempted);
    if (account->blocked > account->cpu / 8)
        add_part(gap, record + (account->was_paging ? 0 : SAMPLE_ASLEEP), (float)account->blocked);
}

static ALWAYS_INLINE void end_blocking(struct thread *thread, const struct segment_blocking *call,
                                       uint64_t ticks)
{
    struct gap *gap = &own_of(thread)->gap;
    if (gap->room)
        add_part(gap, segment_offset(&process.segment, call), (float)(int64_t)ticks * gap->tick);
}

const struct probe mpi_probe = {
    .thread_size = sizeof(struct own), .sample = sample, .end_blocking = end_blocking};
