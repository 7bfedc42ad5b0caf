#include "merge/unpacker.h"

#include <stdlib.h>

#define BATCH_BYTES ((size_t)1 << 20)

static void *unpack_batch(void *argument)
{
    struct unpacker *unpacker = argument;
    for (size_t i = unpacker->ready; i < unpacker->asked; i++)
        unpacker->images[i] = node_entry_unpack(&unpacker->file->entries.items[i]);
    return NULL;
}

static void choose_batch(struct unpacker *unpacker)
{
    for (size_t bytes = 0; unpacker->asked < unpacker->file->entries.count && bytes < BATCH_BYTES;)
        bytes += unpacker->file->entries.items[unpacker->asked++].header.size;
}

void unpacker_start(struct unpacker *unpacker, const struct node_file *file)
{
    *unpacker =
        (struct unpacker){.file = file, .images = NEW(unsigned char *, file->entries.count)};
    choose_batch(unpacker);
}

unsigned char *unpacker_next(struct unpacker *unpacker)
{
    if (unpacker->taken == unpacker->ready) {
        if (unpacker->has_helper)
            pthread_join(unpacker->helper, NULL);
        else
            unpack_batch(unpacker);
        unpacker->ready = unpacker->asked;
        choose_batch(unpacker);
        unpacker->has_helper = unpacker->asked > unpacker->ready &&
                               !pthread_create(&unpacker->helper, NULL, unpack_batch, unpacker);
    }
    return unpacker->images[unpacker->taken++];
}

void unpacker_free(struct unpacker *unpacker)
{
    free(unpacker->images);
}
