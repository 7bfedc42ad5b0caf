/* Hands out the images of a node file's entries in order, while another thread unpacks the next
 * few: that is half of a large merge's work. For one caller, who must take all of them. */
#pragma once

#include <pthread.h>

#include "store/node_file.h"

struct unpacker {
    const struct node_file *file;
    unsigned char **images;
    size_t taken, ready, asked;
    pthread_t helper;
    bool has_helper;
};

void unpacker_start(struct unpacker *unpacker, const struct node_file *file);

/* As node_entry_unpack. */
unsigned char *unpacker_next(struct unpacker *unpacker);
void unpacker_free(struct unpacker *unpacker);
