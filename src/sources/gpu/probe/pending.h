/* Operations whose events have yet to be read, for runtimes that are asked and do not tell. From
 * any thread, outside signal handlers. */
#pragma once

#include <pthread.h>

#include "sources/gpu/probe/core.h"

#define PENDING_ROOM 131072

struct pending {
    struct gpu_operation operation;
    void *events[2];
    struct interval call; /* on the host */
};

/* Start with all but the lock zeroed. */
struct pending_list {
    pthread_mutex_t lock;
    struct pending *items;
    size_t count, next_poll;
};

/* Returns whether the operation has ended, and then adds it and lets go of its events. */
typedef bool pending_reader(const struct pending *pending);

/* False, with a counted loss, if there is no room; the events are then still the caller's. */
bool pending_add(struct pending_list *list, const struct pending *pending);

/* For a poller. What the final one leaves is counted as lost. */
void pending_read(struct pending_list *list, pending_reader *read, bool is_final);
