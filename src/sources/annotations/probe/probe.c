#include "sources/annotations/probe/ranges.h"

static void begin_thread(struct thread *thread)
{
    ranges_of(thread)->depth = 0;
}

const struct probe annotations_probe = {
    .thread_size = sizeof(struct thread_ranges),
    .begin_thread = begin_thread,
};
