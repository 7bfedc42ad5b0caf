/* Reading a copy of a segment. Nothing in it is trusted: the copy may be torn, because its writer
 * was running or was killed, or it may be damaged. A record that is not whole is left out, and a
 * reference to one reads as NULL. The reader borrows the image and may repair it in place. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"
#include "events/plan.h"
#include "segment/layout.h"

struct segment_record {
    uint32_t offset;
    uint32_t thread; /* the owner's offset, which is valid; for the kinds that have one */
};

struct segment_reader {
    unsigned char *image; /* aligned to 64 bytes */
    size_t size;
    const struct segment_header *header;
    LIST(struct segment_record) records[BLOCK_KIND_COUNT]; /* by ascending offset */
};

/* False if the image is no segment of this version. Free the reader either way. */
bool segment_reader_open(struct segment_reader *reader, unsigned char *image, size_t size);
void segment_reader_free(struct segment_reader *reader);

/* The position of that record in reader->records[kind], or -1. */
long segment_reader_index(const struct segment_reader *reader, enum block_kind kind,
                          uint32_t offset);

/* The record of that kind at that offset, or NULL. A frame's parent lies before the frame. */
const void *segment_reader_get(const struct segment_reader *reader, enum block_kind kind,
                               uint32_t offset);

/* Zeroed memory that is aligned for an image; the caller frees it. */
unsigned char *segment_image_new(size_t size);
