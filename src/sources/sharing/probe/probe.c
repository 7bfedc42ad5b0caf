/* Keeps the registers of some samples, once two threads of the process compute. x86-64 only. */
#include "runtime/thread.h"
#include "sources/sharing/records.h"

#define FIRST_SAMPLE 4 /* a thread with fewer is no cause of any loss */

struct own {
    struct segment_snapshots *record;
    uint64_t samples, seen;
};

static unsigned computing_threads; /* atomic */

static void start(void)
{
    computing_threads = 0;
}

#if defined(__x86_64__)

static struct segment_snapshots *new_record(const struct thread *thread)
{
    struct block *block = segment_allocate(&process.segment, SHARE_sharing, BLOCK_SNAPSHOTS,
                                           sizeof(struct segment_snapshots));
    if (block) {
        block->thread = thread->storage.owner;
        block_commit(block);
    }
    return (struct segment_snapshots *)block;
}

static void drop_every_other(struct segment_snapshots *record)
{
    STORE(record->count, SNAPSHOTS / 2);
    for (size_t i = 1; i < SNAPSHOTS / 2; i++)
        record->of[i] = record->of[2 * i];
    record->shift++;
}

static void keep_registers(struct thread *thread, const ucontext_t *context,
                           struct segment_tally *tally, const struct sample_account *account)
{
    static const uint8_t dwarf_numbers[GENERAL_REGISTERS] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                             8, 9, 10, 11, 12, 13, 14, 15};
    (void)account;
    struct own *own = probe_data(thread, PROBE_sharing);
    if (!tally || !state_is_useful(tally->state) || tally->cause != CAUSE_COMPUTING)
        return;
    if (++own->samples == FIRST_SAMPLE)
        FETCH_ADD(computing_threads, 1);
    if (own->samples < FIRST_SAMPLE || LOAD(computing_threads) < 2 ||
        (!own->record && !(own->record = new_record(thread))))
        return;
    struct segment_snapshots *record = own->record;
    if (own->seen++ % (UINT64_C(1) << record->shift))
        return;
    if (record->count == SNAPSHOTS)
        drop_every_other(record);
    struct snapshot *snapshot = &record->of[record->count];
    snapshot->tally = segment_offset(&process.segment, tally);
    snapshot->age =
        (uint32_t)((thread->sampler.usage.at - process.segment.header->start.monotonic) /
                   MILLISECOND);
    snapshot->pc = context_pc(context);
    for (size_t i = 0; i < GENERAL_REGISTERS; i++)
        snapshot->registers[i] = context_register(context, dwarf_numbers[i]);
    STORE(record->count, record->count + 1);
}

#else
#define keep_registers NULL
#endif

const struct probe sharing_probe = {
    .thread_size = sizeof(struct own), .start = start, .sample = keep_registers};
