/* Creating a segment and adding records to it. Async-signal-safe, lock-free, and usable from any
 * thread. No descriptor stays open. Functions may change errno.
 *
 * Most of a segment is for whoever comes first. When that is gone, each share has a reserve that no
 * other can take, and stops for good when that is gone too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "segment/layout.h"

struct segment {
    struct segment_header *header;
    size_t size;
    size_t common_taken, reserve_taken[SHARE_COUNT]; /* atomic; with refused requests */
};

/* Creates and maps the file. The mapping holds a lock on it, which exec and death release: that
 * is how the collector knows who is alive. The caller fills the header and sets its magic. */
bool segment_create(struct segment *segment, int folder, const char *name);

/* In the child of a fork: lets go of the parent's file, but leaves scratch memory in its place
 * for the pointers that interrupted wrappers still hold. */
void segment_abandon(struct segment *segment);

/* Zeroed blocks of at least `size` bytes, or NULL (and a recorded loss) if the share is full. */
struct block *segment_allocate(struct segment *segment, enum share share, enum block_kind kind,
                               size_t size);

/* The next free record in `*open_block`, which is replaced when full; or NULL. Fill the record,
 * then call block_commit. One writer for each open block. */
void *segment_reserve(struct segment *segment, enum share share, struct block **open_block,
                      enum block_kind kind, size_t record_size, uint32_t thread);

static inline bool segment_is_full(const struct segment *segment, enum share share)
{
    return LOAD(segment->header->full_shares) >> share & 1;
}

static inline void block_commit(struct block *block)
{
    __atomic_store_n(&block->count, block->count + 1, __ATOMIC_RELEASE);
}

/* Appends a zeroed row of `width` words to a timeline, or returns NULL after halving a full one,
 * which moves the next boundary. */
uint64_t *time_axis_add_row(struct time_axis *axis, uint64_t *rows, size_t width);

static inline uint64_t time_axis_next_boundary(const struct time_axis *axis)
{
    return (uint64_t)(axis->filled + 1) << axis->shift;
}

static inline void *segment_at(const struct segment *segment, uint32_t offset)
{
    return (char *)segment->header + offset;
}

static inline uint32_t segment_offset(const struct segment *segment, const void *record)
{
    return (uint32_t)((const char *)record - (const char *)segment->header);
}
