/* Reading the segments of this user's processes on this node, while they run. */
#pragma once

#include "segment/node.h"
#include "segment/reading.h"

struct live_process {
    const char *folder; /* one for each run */
    const struct segment_reader *reader;
    struct instant seen;
};

/* Calls `visit` with a copy of each, run by run. What it is given lasts until it returns. */
void live_processes(void (*visit)(const struct live_process *process, void *argument),
                    void *argument);
