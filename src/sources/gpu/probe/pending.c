#include "sources/gpu/probe/pending.h"

#include <string.h>

#include "base/pages.h"
#include "sources/gpu/probe/polling.h"

#define POLLED_AT 4096
/* Queues run in order, so after so many that have not ended, the rest are taken to wait too. */
#define MOST_UNFINISHED 256

bool pending_add(struct pending_list *list, const struct pending *pending)
{
    pthread_mutex_lock(&list->lock);
    if (!list->items)
        list->items = pages_new(PENDING_ROOM * sizeof *list->items);
    bool has_room = list->items && list->count < PENDING_ROOM;
    if (has_room)
        list->items[list->count++] = *pending;
    bool is_due = list->count >= MIN(list->next_poll + POLLED_AT, PENDING_ROOM);
    pthread_mutex_unlock(&list->lock);
    if (!has_room)
        process_count_loss(LOSS_GPU_DROPPED);
    if (is_due)
        polling_try();
    return has_room;
}

/* Others only append, so the items are read without the lock. */
void pending_read(struct pending_list *list, pending_reader *read, bool is_final)
{
    pthread_mutex_lock(&list->lock);
    size_t count = list->count, kept = 0, seen = 0;
    pthread_mutex_unlock(&list->lock);
    for (; seen < count && (is_final || kept < MOST_UNFINISHED); seen++)
        if (!read(&list->items[seen]))
            list->items[kept++] = list->items[seen];
    pthread_mutex_lock(&list->lock);
    if (seen > kept)
        memmove(list->items + kept, list->items + seen, (list->count - seen) * sizeof *list->items);
    list->next_poll = list->count -= seen - kept;
    pthread_mutex_unlock(&list->lock);
    if (is_final)
        process_count_losses(LOSS_GPU_UNFINISHED, kept);
}
