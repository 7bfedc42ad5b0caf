#include "runtime/utilisation.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/process.h"

#define SLOT_SHIFT 20 /* about a millisecond */
#define LONGEST_MARK 64

/* A slot holds its lap of the ring above its count, so that it needs no clearing. */
static uint32_t lap_of(int64_t slot)
{
    return (uint16_t)(slot / BUSY_SLOTS);
}

void utilisation_read_affinity(struct segment_thread *record)
{
    syscall(SYS_sched_getaffinity, 0, sizeof record->cpus, record->cpus);
}

void utilisation_note_affinity(struct utilisation_queue *queue, struct segment_thread *record)
{
    struct board *board = process.node.board;
    utilisation_read_affinity(record);
    for (unsigned i = 0; i < CPU_MASK_WORDS; i++)
        if (record->cpus[i] & ~LOAD(board->cpus[i]))
            FETCH_OR(board->cpus[i], record->cpus[i]);
    queue->allowed = node_count_cpus(board);
}

void utilisation_mark_busy(int32_t tid, int64_t from, int64_t to)
{
    /* Shards keep a large node's cores from all writing one cache line at each timer tick. */
    uint32_t *ring = process.node.board->busy[tid % BUSY_SHARDS];
    int64_t last = to >> SLOT_SHIFT;
    for (int64_t slot = CLAMP((from >> SLOT_SHIFT) + 1, last - LONGEST_MARK, last); slot <= last;
         slot++) {
        uint32_t *entry = &ring[slot % BUSY_SLOTS], old, lap = lap_of(slot);
        do
            old = LOAD(*entry);
        while (!COMPARE_EXCHANGE(*entry, old, old >> 16 == lap ? old + 1 : lap << 16 | 1));
    }
}

/* The limits are those of VTune's concurrency histogram. */
static enum utilisation classify(unsigned busy, const struct utilisation_queue *queue)
{
    if (!busy)
        return UTILISATION_IDLE;
    if (busy * 100 <= queue->allowed.cores * 50)
        return UTILISATION_POOR;
    if (busy * 100 <= queue->allowed.cores * 85)
        return UTILISATION_OK;
    return busy * 100 <= queue->allowed.cpus * 115 ? UTILISATION_IDEAL : UTILISATION_OVER;
}

/* A sample so old that the ring has gone round stays unclassified. */
static void settle(struct utilisation_queue *queue, struct pending_sample *sample, int64_t now)
{
    if (sample->tally && queue->allowed.cpus &&
        (now >> SLOT_SHIFT) - sample->slot < BUSY_SLOTS - LONGEST_MARK) {
        unsigned busy = 0;
        for (unsigned shard = 0; shard < BUSY_SHARDS; shard++) {
            uint32_t entry = LOAD(process.node.board->busy[shard][sample->slot % BUSY_SLOTS]);
            busy += entry >> 16 == lap_of(sample->slot) ? entry & 0xffff : 0;
        }
        sample->tally->by_utilisation[classify(busy, queue)] += sample->cpu;
    }
    sample->tally = NULL;
}

void utilisation_add(struct utilisation_queue *queue, struct segment_tally *tally, int64_t cpu,
                     int64_t now)
{
    /* A thread that is seldom on a CPU must not keep its samples until they are too old. */
    for (unsigned age = 0; age < PENDING_SAMPLES; age++) {
        struct pending_sample *sample = &queue->samples[(queue->next + age) % PENDING_SAMPLES];
        if (age && sample->tally && (now >> SLOT_SHIFT) - sample->slot < LONGEST_MARK)
            break;
        settle(queue, sample, now);
    }
    int64_t back = MIN(cpu / 2, 2 * MILLISECOND);
    int64_t slot = MIN(((now - back) >> SLOT_SHIFT) + 1, now >> SLOT_SHIFT);
    queue->samples[queue->next] = (struct pending_sample){tally, cpu, slot};
    queue->next = (queue->next + 1) % PENDING_SAMPLES;
}

void utilisation_flush(struct utilisation_queue *queue)
{
    int64_t now = clock_now();
    for (unsigned i = 0; i < PENDING_SAMPLES; i++)
        settle(queue, &queue->samples[i], now);
}
