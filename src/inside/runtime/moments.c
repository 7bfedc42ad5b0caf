#include "runtime/moments.h"

static struct segment_moments *new_moments(uint32_t thread)
{
    struct segment_moments *moments = (struct segment_moments *)segment_allocate(
        &process.segment, SHARE_cpu, BLOCK_MOMENTS, sizeof *moments);
    if (moments) {
        moments->block.thread = thread;
        moments->stride = moments->in_last = 1;
        block_commit(&moments->block);
    }
    return moments;
}

static void halve(struct segment_moments *moments)
{
    STORE(moments->used, MOST_MOMENTS / 2);
    for (size_t i = 0; i < MOST_MOMENTS / 2; i++) {
        float earlier = moments->at[2 * i].cpu;
        moments->at[i] = moments->at[2 * i + 1];
        moments->at[i].cpu += earlier;
    }
    moments->stride *= 2;
}

void moments_add(struct segment_moments **own, uint32_t thread, uint32_t tally, int64_t now,
                 int64_t cpu)
{
    if (!*own && !(*own = new_moments(thread)))
        return;
    struct segment_moments *moments = *own;
    bool is_new = moments->in_last == moments->stride;
    if (is_new && moments->used == MOST_MOMENTS)
        halve(moments);
    struct moment *moment = &moments->at[moments->used - !is_new];
    int64_t age = MAX(now - process.segment.header->start.monotonic, 0);
    *moment = (struct moment){tally, (uint32_t)(age >> MOMENT_SHIFT),
                              (is_new ? 0 : moment->cpu) + (float)cpu};
    moments->in_last = is_new ? 1 : moments->in_last + 1;
    STORE(moments->used, moments->used + is_new);
}
